"""The review app and the HTTP API. They parse, call and show; the rules are in `_study`."""

from portfolio_optimiser._web.access import Access, access_for
from portfolio_optimiser._web.app import create_app

__all__ = ["Access", "access_for", "create_app"]
