"""The messages that clients and the daemon exchange."""
