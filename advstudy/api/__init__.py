"""The REST API. `sections` holds the endpoints; the other modules hold what is true of them all."""
