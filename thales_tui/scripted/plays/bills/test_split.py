import unittest

from split import shares


class Shares(unittest.TestCase):
    def test_an_even_bill(self):
        self.assertEqual(shares(9000, 3), [3000, 3000, 3000])

    def test_nobody_to_pay(self):
        self.assertRaises(ValueError, shares, 9000, 0)
