"""Work items, their proof, the cases that they become, and running that proof again."""
