"""The module that gives a repository run by System Zero (PyPI `sz-cli`) its memory."""
