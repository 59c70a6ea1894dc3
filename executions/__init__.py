"""What agents did: the engine, and everything that starts or follows its work."""
