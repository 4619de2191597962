import gateway
import stock

PRICES = {"kettle": 2500, "mug": 600, "rope": 900}


def quote(item):
    """What the customer is shown, and what is reserved on their card."""
    cheapest = min(stock.SHIPPING[name] for name, items in stock.SHELVES.items() if item in items)
    return PRICES[item] + cheapest


def checkout(item):
    total = PRICES[item] + stock.SHIPPING[stock.warehouse_for(item)]
    return gateway.capture(total, hold=quote(item))
