"""The daemon's operations, each written once for the hooks, the requests and the background tasks that need it."""
