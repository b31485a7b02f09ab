"""Intervals, agreement and power for answers in which both raters and sources repeat. Nothing here knows Django."""
