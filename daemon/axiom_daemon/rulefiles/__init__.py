"""Reading the files in which people instruct agents, such as `CLAUDE.md`. It needs no project."""
