"""Checking a tool call, a change or a whole checkout against what decisions forbid. It needs no database."""
