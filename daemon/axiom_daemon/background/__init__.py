"""The daemon's own loops. Each module has a step that the server repeats, and that takes the parts which it uses."""
