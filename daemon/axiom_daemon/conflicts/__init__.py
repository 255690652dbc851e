"""Finding, reviewing and settling contradictions."""
