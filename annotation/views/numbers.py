def whole_number(text: str | None) -> int | None:
    """A number from a form or a query string, if it is one that any database column can hold."""
    return int(text) if text and text.isdecimal() and len(text) < 10 else None
