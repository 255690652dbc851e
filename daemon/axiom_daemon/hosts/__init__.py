"""Each agent host's hook format, translated to and from one event type."""
