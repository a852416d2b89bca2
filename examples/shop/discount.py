def share_of_discount(price, total, discount):
    return discount * price / total
