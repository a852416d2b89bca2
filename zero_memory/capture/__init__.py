"""Automatic capture: by rule, with no model. What is only a guess waits in the inbox."""
