"""SVG charts, drawn on the server. Each carries a table of its figures."""
