"""Running on one machine: the data folder, its private PostgreSQL, and `start`."""
