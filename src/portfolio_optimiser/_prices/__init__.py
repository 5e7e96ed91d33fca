"""Reference prices: what a line would have cost from another bidder on this job."""

from portfolio_optimiser._prices.book import PriceBook
from portfolio_optimiser._prices.items import is_allowance
from portfolio_optimiser._prices.job import JobPrices
from portfolio_optimiser._prices.ranges import tidy
from portfolio_optimiser._prices.siblings import are_alternatives, closeness, differing_words

__all__ = ["JobPrices", "PriceBook", "are_alternatives", "closeness", "differing_words", "is_allowance", "tidy"]
