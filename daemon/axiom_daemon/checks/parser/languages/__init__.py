"""The imports in a syntax tree, with a module for each language. `source.py` lists them."""
