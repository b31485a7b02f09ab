"""The REST API. `resources` holds its view sets; the other modules hold what is true of them all."""
