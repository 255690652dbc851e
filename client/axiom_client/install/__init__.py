"""Adding Axiom to an agent host's configuration, and taking it out again."""
