"""The parser process. A file can crash or stall a parser, so the checks parse files only in a child that may die.

`pool` is the caller's side. Every other module here runs in the child, and imports as little as it can.
"""
