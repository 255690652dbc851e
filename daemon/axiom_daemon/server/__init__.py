"""The process: its lock, socket and background tasks."""
