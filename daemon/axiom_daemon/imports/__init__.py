"""Importing other formats: readers fill an `ImportBatch`, and `merging` and `saving` save it in a checkout."""
