"""Reading, linting and editing TASKS.md and TASKS.yaml."""
