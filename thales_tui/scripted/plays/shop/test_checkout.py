import unittest

from checkout import checkout, quote


class CheckoutTest(unittest.TestCase):
    def test_quote_includes_shipping(self):
        self.assertEqual(quote("mug"), 1000)

    def test_checkout_is_confirmed(self):
        self.assertEqual(checkout("kettle"), "confirmed")
