"""What models can call: one module an origin."""
