import re

import pytest

from attacks.formats.charts import plots
from attacks.formats.charts.canvas import Chart
from attacks.formats.figures import POINTS
from attacks.formats.text_table import TextTable


@pytest.mark.parametrize("ticks", ["1 2 3", "1 2 3 4", "1 2 3 4 5", "1 2 3 4 5 6 7", "1 4 7 10", "0 25 50 75 100"])
def test_an_axis_is_marked_at_points_of_its_scale(ticks):
    low, *_, high = map(int, ticks.split())
    chart = Chart("mean", "Mean", lambda canvas: plots.intervals(canvas, [], POINTS, (low, high)), TextTable([], []))
    assert re.findall(r">([\d.]+)</text>", chart.standalone()) == ticks.split()
