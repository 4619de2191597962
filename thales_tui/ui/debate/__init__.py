"""The debate on screen."""
