"""The chained log of who changed what."""
