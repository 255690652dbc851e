"""Agent sessions and what they are told."""
