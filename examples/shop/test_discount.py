import unittest

from discount import share_of_discount


class DiscountTest(unittest.TestCase):
    def test_free_order(self):
        assert share_of_discount(price=0, total=0, discount=500) == 0
