"""The investigation: branches of hypotheses, probed, attacked and judged, then a delivery."""
