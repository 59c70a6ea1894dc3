"""What a session gets when neither its caller nor its agent chooses."""
