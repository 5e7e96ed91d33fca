"""The door for assistants, over the Model Context Protocol. It offers no way to give a verdict."""

from portfolio_optimiser._mcp.server import create_server

__all__ = ["create_server"]
