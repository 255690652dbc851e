"""The default policy, one module a kind of harm."""
