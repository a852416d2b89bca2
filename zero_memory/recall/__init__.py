"""Answers a question with all that knows of it: search, history, evidence and open Work."""
