"""The files that a command reads, writes or deletes. A path in a pattern, a message or a test is none of those."""
