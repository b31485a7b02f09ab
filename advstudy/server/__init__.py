"""The processes that serve an installation, and the guards around every request."""
