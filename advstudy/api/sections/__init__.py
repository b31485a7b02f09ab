"""One module for each heading of the reference. An endpoint checks types, calls a service and names its result."""
