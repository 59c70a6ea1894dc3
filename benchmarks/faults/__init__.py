"""Work under faults. See `python -m benchmarks.faults --help`."""
