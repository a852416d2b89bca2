"""`zero hook`: memory that speaks up, and listens, inside an agent's session."""
