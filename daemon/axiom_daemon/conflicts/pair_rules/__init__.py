"""The rules that compare two decisions, a module for each kind of verdict. `conflicts/pairs.py` lists them."""
