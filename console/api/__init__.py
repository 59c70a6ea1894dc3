"""What every API route shares: key authentication, parsing and the error envelope."""
