"""The whole database as one file, which SQLite and PostgreSQL can both read back."""
