"""Several agents on one input, side by side or one after another."""
