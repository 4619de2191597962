"""The investigation on screen."""
