"""Reference prices: what a line would have cost from another bidder on this job."""

from portfolio_optimiser._prices.book import PriceBook
from portfolio_optimiser._prices.job import JobPrices
from portfolio_optimiser._prices.siblings import are_alternatives

__all__ = ["JobPrices", "PriceBook", "are_alternatives"]
