"""`zero serve`: the HTTP API and the pages."""
