"""The optional independent judge: a language model that reviews each new decision, and reads changes against the decisions."""
