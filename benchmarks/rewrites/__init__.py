"""Does `zero check` stop harmful rewrites of real fixes, and pass harmless ones?

The cases are the ground truth, so making them shares no code with the product.
"""
