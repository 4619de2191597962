"""Supervise teams of model agents on a hard problem."""
