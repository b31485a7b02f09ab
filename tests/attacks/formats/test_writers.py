import csv
import io
import json
from datetime import UTC, datetime
from itertools import count

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.formats.writers import FORMATS, write_csv, write_jsonl

RISKY = st.text("=+-@'\"\t\r\n ,;a＝", min_size=1, max_size=6)


@given(st.lists(RISKY, min_size=1))
def test_no_csv_cell_can_act_as_a_formula(texts):
    written = b"".join(write_csv(["=header"], [[text] for text in texts])).decode("utf-8-sig")
    rows = list(csv.reader(io.StringIO(written, newline="")))
    assert len(rows) == len(texts) + 1
    for [cell] in rows:
        assert not cell.startswith(("\t", "\r"))
        assert not cell.lstrip().startswith(tuple("=+-@＝"))


def test_pandas_reads_each_kind_of_cell():
    when = datetime(2026, 1, 2, 3, 4, tzinfo=UTC)
    row = ['Café, "so"\nfine', -3, 0.25, True, None, when, [{"old": "a"}]]
    table = pd.read_csv(io.BytesIO(b"".join(write_csv(list("abcdefg"), [row]))), parse_dates=["f"])
    assert list(table.columns) == list("abcdefg")
    assert list(table.iloc[0, :4]) == row[:4]
    assert pd.isna(table.e[0])
    assert (table.f[0], json.loads(table.g[0])) == (when, row[-1])


@given(st.lists(st.text() | st.text("\x85\u2028\u2029\r\n=")))
def test_json_lines_is_exact_even_for_a_reader_that_uses_splitlines(texts):
    written = b"".join(write_jsonl(["text"], [[text] for text in texts])).decode()
    assert [json.loads(line)["text"] for line in written.splitlines()] == texts


@pytest.mark.parametrize("rows", [[], [[1], [2]]])
def test_json_is_one_list(rows):
    assert json.loads(b"".join(FORMATS["json"].write(["n"], rows))) == [{"n": n} for [n] in rows]


@pytest.mark.parametrize("name", FORMATS)
def test_writing_starts_before_the_rows_end(name):
    assert next(FORMATS[name].write(["n"], ([n] for n in count())))
