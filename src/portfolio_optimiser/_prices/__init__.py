"""Reference prices: what a line would have cost from another bidder on this job."""

from portfolio_optimiser._prices.bid import is_fixed, own_rate
from portfolio_optimiser._prices.book import PriceBook
from portfolio_optimiser._prices.credibility import WORTH_A_CHANGE, Sibling
from portfolio_optimiser._prices.items import is_allowance, words_of
from portfolio_optimiser._prices.job import EarlierQuantities, JobPrices
from portfolio_optimiser._prices.outlook import RateOutlook
from portfolio_optimiser._prices.ranges import tidy
from portfolio_optimiser._prices.siblings import (
    SiblingDifference,
    are_alternatives,
    difference,
    differing_words,
    lasts_less,
    parts_of,
)
from portfolio_optimiser._prices.yardsticks import Yardstick

__all__ = [
    "WORTH_A_CHANGE",
    "EarlierQuantities",
    "JobPrices",
    "PriceBook",
    "RateOutlook",
    "Sibling",
    "SiblingDifference",
    "Yardstick",
    "are_alternatives",
    "difference",
    "differing_words",
    "is_allowance",
    "is_fixed",
    "lasts_less",
    "own_rate",
    "parts_of",
    "tidy",
    "words_of",
]
