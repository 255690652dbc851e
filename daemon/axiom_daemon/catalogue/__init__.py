"""What Axiom knows of technologies: their names, roles, packages and hazards."""
