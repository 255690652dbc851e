"""The dependencies in a manifest, with a module for each family of formats. `manifests.py` lists them."""
