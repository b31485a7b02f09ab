"""Krippendorff's alpha, from sums by unit, so that neither many raters nor a fine scale needs a large table."""

import numpy as np

from annotation.stats.distributions import Codes, Floats
from annotation.stats.numbering import numbered
from annotation.stats.scales import Level


def alpha(units: Codes, values: Floats, level: Level) -> float | None:
    """1 is perfect agreement and 0 is chance. None if no unit was rated twice or all ratings are the same."""
    _, units = numbered(units)
    paired = np.bincount(units)[units] >= 2
    return alpha_of_paired(units[paired], *np.unique(values[paired], return_inverse=True), level)


def alpha_of_paired(units: Codes, distinct: Floats, codes: Codes, level: Level) -> float | None:
    """For a jackknife, which sorts the values only once. They are `distinct[codes]`, and no unit has just one."""
    count, sizes, frequencies = len(codes), np.bincount(units), np.bincount(codes)
    if np.count_nonzero(frequencies) < 2:
        return None
    if level == "nominal":
        alike = sum(np.bincount(units, codes == code) ** 2 for code in np.flatnonzero(frequencies))
        within = sizes**2 - alike
        overall = count**2 - float(np.square(frequencies).sum())
    else:
        # The ordinal distance between two values is the difference of their mid-ranks.
        scores = (np.cumsum(frequencies) - frequencies / 2 if level == "ordinal" else distinct)[codes]
        scores = scores - scores.mean()
        within = sizes * np.bincount(units, scores**2) - np.bincount(units, scores) ** 2
        overall = count * float(np.square(scores).sum())
    return 1 - (count - 1) * float((within / np.maximum(sizes - 1, 1)).sum()) / overall
