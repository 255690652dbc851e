"""Working out what a shell command would do, without running any of it."""
