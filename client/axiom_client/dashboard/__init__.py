"""The dashboard: a local web server that is a client of the daemon like any other."""
