"""The running daemon's state, threads and tasks, in parts. Each handler and service takes only those that it uses."""
