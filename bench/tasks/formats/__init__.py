"""Writes and reads the tasks' files."""
