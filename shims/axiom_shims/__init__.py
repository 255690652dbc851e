"""What hooks run, and what they share with the other clients. Standard library only."""
