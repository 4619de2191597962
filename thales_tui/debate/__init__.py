"""The debate: one text, attacked and rewritten until blind judges keep it."""
