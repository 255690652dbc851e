"""What happened on this machine: the SQLite database."""
