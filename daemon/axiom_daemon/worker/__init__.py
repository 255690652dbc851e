"""The child process that holds the embedding model and the index."""
