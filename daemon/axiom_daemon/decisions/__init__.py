"""Recording decisions and describing them."""
