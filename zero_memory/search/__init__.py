"""Ranks records and commits by how well they answer a query."""
