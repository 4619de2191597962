"""Ledgers that are Markdown alone, as the Claude Code skill writes them, read into events."""
