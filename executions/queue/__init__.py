"""How workers share the job queue: fairly, and without losing a job."""
