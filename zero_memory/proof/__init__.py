"""Runs tests as proof: `zero verify`, `zero prove`, and the runners that they drive."""
