"""A thread on screen."""
