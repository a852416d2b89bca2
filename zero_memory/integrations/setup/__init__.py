"""Connects agent hosts and git to zero, by editing their files in the project."""
