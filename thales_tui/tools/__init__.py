"""What agents can do besides think. Nothing here knows about models."""
