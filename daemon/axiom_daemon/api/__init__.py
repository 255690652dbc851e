"""One handler a request. Every client reaches an operation through here."""
