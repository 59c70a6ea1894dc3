"""What agents use: the parts that all kinds share, and one small app a kind."""
