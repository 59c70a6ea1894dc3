"""What an agent is: its config, its history and the resources it refers to."""
