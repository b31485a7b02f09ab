"""The two distributions that the statistics need. SciPy loads on first use, because it would slow every start-up."""

from types import ModuleType

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]

LEVEL = 0.05  # of every test; intervals are 95%


def _special() -> ModuleType:
    from scipy import special

    return special


def t_quantile(df: float, probability: float = 1 - LEVEL / 2) -> float:
    return float(_special().stdtrit(df, probability))


def t_below(df: float, statistic: float) -> float:
    return float(_special().stdtr(df, statistic))


def two_sided_p(df: float, statistic: float) -> float:
    return 2 * t_below(df, -abs(statistic))


def normal_quantiles(probabilities: Floats) -> Floats:
    return _special().ndtri(probabilities)
