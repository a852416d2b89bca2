""" "Seen before": whether a failure is one that a record remembers."""
