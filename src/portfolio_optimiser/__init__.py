"""Finds cost savings in priced schedules, and checks every number and quote behind them."""
