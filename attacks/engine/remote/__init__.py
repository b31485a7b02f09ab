"""Models behind an address: how they are registered, and how they are asked."""
