"""Answering the hooks of agent hosts and of git. A handler takes its `Hook`, then the parts of the daemon that it uses."""
