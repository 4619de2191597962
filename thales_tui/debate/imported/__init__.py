"""Debates that other tools wrote."""
