"""Threads: pipelines of the user's own agents."""
