"""The JSON routes. Each calls one method of `Memory`, and answers with its `to_json`."""
