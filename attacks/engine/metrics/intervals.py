"""The interval for a share of examples."""

import math

Z_95 = 1.959963984540054


def wilson(share: float, count: float, critical: float = Z_95) -> tuple[float, float]:
    """Wilson's interval for a share observed in `count` trials; 95% unless another critical value is given."""
    weight = critical**2 / count
    centre = (share + weight / 2) / (1 + weight)
    half = critical * math.sqrt(share * (1 - share) / count + weight / (4 * count)) / (1 + weight)
    return max(0.0, centre - half), min(1.0, centre + half)
