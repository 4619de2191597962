"""What is where, and what it costs to send. Prices are in cents."""

SHIPPING = {"north": 400, "south": 400, "island": 1900}
SHELVES = {"north": ["kettle", "mug"], "south": ["kettle"], "island": ["kettle", "rope"]}


def warehouse_for(item):
    stocked = {name for name, items in SHELVES.items() if item in items}
    return next(iter(stocked))
