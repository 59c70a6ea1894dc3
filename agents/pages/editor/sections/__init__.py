"""The groups of fields in the editor. Each shows a part of a config, and reads it back."""
