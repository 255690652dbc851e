"""Axiom's clients, and the protocol that they share with the daemon."""

__version__ = "0.2.0"
