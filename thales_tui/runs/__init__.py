"""A run on disk: its folder, journal, inbox and readable files."""
