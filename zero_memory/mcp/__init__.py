"""`zero mcp`: the facade as tools for agents."""
