"""Turns documents into a bundle, with one concept for each clause."""

from portfolio_optimiser._ingest.additions import add_concepts
from portfolio_optimiser._ingest.pipeline import Ingested, ingest, ingest_cached, source_hashes

__all__ = ["Ingested", "add_concepts", "ingest", "ingest_cached", "source_hashes"]
