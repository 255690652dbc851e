"""Finding the rules among a rule file's passages, and wording each so that it stands alone."""
