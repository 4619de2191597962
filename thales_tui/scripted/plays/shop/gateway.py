"""A stand-in for the payment provider."""

import time

TIMEOUT = 0.5  # seconds; the provider has been slow lately


def capture(amount, hold):
    """Take `amount` from a card on which `hold` was reserved. Anything unusual is left for review."""
    started = time.monotonic()
    time.sleep(0.002)
    timed_out = time.monotonic() - started > TIMEOUT
    if timed_out or amount > hold:
        return "pending"
    return "confirmed"
