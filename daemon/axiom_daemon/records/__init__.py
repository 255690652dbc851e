"""What the team knows: the files under `.axiom/`."""
