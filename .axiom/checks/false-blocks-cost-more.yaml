decision: false-blocks-cost-more
reader: Only a reader can tell whether a new rule denies on a guess.
