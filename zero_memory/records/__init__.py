"""Records as a whole: finding them, the one path that writes them, and checking them."""
