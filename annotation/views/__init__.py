"""The pages that volunteers see. Nothing but words, texts and random keys may reach their templates."""
