"""Reading other formats: a reader fills a `Haul`, and `merging` takes that into a checkout."""
