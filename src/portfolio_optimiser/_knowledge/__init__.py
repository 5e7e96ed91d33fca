"""Bundles in Open Knowledge Format: reading, writing, checking and searching them."""

from portfolio_optimiser._knowledge.bundle import BundleInfo
from portfolio_optimiser._knowledge.concepts import parse_concept, render_concept
from portfolio_optimiser._knowledge.library import Hit, Library

__all__ = ["BundleInfo", "Hit", "Library", "parse_concept", "render_concept"]
