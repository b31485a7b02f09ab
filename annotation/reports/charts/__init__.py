"""The charts of a study: its results, its progress, and how answers move with the edits."""
