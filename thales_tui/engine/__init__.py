"""The driver: fold the journal, ask the protocol what to do, and do it."""
