"""How large a road may be."""

MAX_NUMBERS = 2_000_000  # in all the layers of one road
MAX_HEIGHT = 10_000  # m
FAR = 1e9  # m; positions are held within this where they could otherwise overflow
