"""Work items: investigations, and the cases that they become."""
