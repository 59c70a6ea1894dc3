"""The editor: a draft of a config, its review, and its merge with what others published."""
