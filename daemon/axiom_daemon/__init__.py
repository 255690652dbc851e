"""The Axiom daemon."""
