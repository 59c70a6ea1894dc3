"""Where models are served, and the keys to them."""
