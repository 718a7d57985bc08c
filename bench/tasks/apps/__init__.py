"""Starts each app with a clean profile, and reads the state that it keeps."""
