"""Settings, processes, the dashboard and the API: the doors onto `attacks` and `annotation`."""
