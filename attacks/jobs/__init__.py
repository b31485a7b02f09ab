"""Background work that survives lost messages and dead workers. It knows nothing of what the work is."""
