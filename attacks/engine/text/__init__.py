"""A text's words and spans, the edits made to it, and what the engine knows of English."""
