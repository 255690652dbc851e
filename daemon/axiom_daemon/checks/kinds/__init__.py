"""A module for each kind of check. `conditions.py` has what each kind can say."""
