"""The door for Python. It needs no Django, database or worker."""
