"""A study's findings as tables, prose, charts and exports."""
