"""Writing decisions, telling whose each is, and wording them as lines for an agent."""
