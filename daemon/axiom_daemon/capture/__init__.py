"""Noticing decisions that nobody recorded. What is noticed is a proposal, and binds nobody until approved."""
