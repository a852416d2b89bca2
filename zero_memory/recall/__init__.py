"""Finding records again: ranking, snippets and the context pack."""
