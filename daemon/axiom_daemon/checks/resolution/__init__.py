"""Where in the project an import leads, with a module for each language. `targets.py` lists them."""
