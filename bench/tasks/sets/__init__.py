"""The tasks, one a file. Each has a PROMPT, a set_up and a check."""
