"""Reading agents and templates from a configuration in Cortex's format. Start at `library`."""
