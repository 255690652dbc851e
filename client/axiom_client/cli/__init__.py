"""The `axiomctl` command line."""
