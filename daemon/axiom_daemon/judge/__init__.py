"""The optional independent judge: a language model that reviews each new decision."""
