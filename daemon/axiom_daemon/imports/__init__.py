"""Importing other formats: readers fill an `ImportBatch`, and `merging` and `extras` save it in a checkout."""
