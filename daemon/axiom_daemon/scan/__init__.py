"""Reading a project's stack, layout, commands and conventions from its files, with no model."""
