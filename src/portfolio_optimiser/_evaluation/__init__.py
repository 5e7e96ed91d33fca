"""Instruments that measure the product against known answers."""
