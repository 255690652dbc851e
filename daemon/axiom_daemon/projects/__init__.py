"""Projects, their checkouts, and the way from a file into memory and the database."""
