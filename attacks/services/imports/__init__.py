"""Imports are all or nothing, yet written in short batches: what they write stays hidden until one last transaction."""
