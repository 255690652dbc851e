"""Axiom's clients, and the protocol that they share with the daemon."""

__version__ = "0.3.0"
