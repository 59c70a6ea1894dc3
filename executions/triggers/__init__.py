"""What automations and channels share: both start sessions of an agent without a caller."""
