"""Searches. Each is a function of a scorer and its parameters, and ends once `scorer.wins` or it has nothing to try."""
