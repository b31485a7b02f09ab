"""One module for each heading of the reference. An action calls a service and names its result."""
