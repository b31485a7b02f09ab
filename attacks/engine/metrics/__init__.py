"""Figures that describe examples."""
