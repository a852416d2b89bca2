"""The known fixes, from cases and git's history, and the questions that are asked of them."""
