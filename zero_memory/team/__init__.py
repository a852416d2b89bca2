"""Publishing a store to the team index."""
