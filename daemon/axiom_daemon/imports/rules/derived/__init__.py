"""The checks that plain rules give with no model. When in doubt, a rule gives none."""
