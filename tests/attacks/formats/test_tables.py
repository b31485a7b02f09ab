import gzip
import json
import tracemalloc
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from attacks.errors import InputError
from attacks.formats import cells, limits
from attacks.formats.examples import open_examples, read_examples
from attacks.formats.file_options import ExampleFileOptions
from attacks.formats.tables import MissingColumns
from attacks.formats.verdicts import Verdicts
from tests.attacks.formats.files import as_file, tarred, texts_in, workbook, zipped

ROWS = [('Café, "fine"\x85really', "1"), ("NA", "0"), ("007", "1")]
CSV = 'text,label\n"Café, ""fine""\x85really",1\nNA,0\n007,1\n'
OBJECTS = [{"text": text, "label": int(label)} for text, label in ROWS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
SAME_TABLE = {
    "csv": CSV,
    "byte-order mark and Windows line ends": "\ufeff" + CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "title above the header": "Reviews, as exported\n\n" + CSV,
    "separator line": "sep=,\n" + CSV,
    "code fence": f"```csv\n{CSV}```\n",
    "blank rows": CSV.replace("NA", ",\n  \nNA") + ",\n\n",
    "semicolons and other headers": 'Sentiment ;id;REVIEW\n1.0;a;"Café, ""fine""\x85really"\n 0 ;b;NA\n1;c;007',
    "spaces after commas": 'label, text\n1, "Café, ""fine""\x85really"\n0, NA\n1, 007\n',
    "unnamed index": ',text,label\n0,"Café, ""fine""\x85really",1\n1,NA,0\n2,007,1\n',
    "tabs": 'sentence\tlabel\nCafé, "fine"\x85really\t1\nNA\t0\n007\t1\n',
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"reviews.csv": CSV, "__MACOSX/._reviews.csv": "x"}),
    "json lines": LINES,
    "packed json lines": gzip.compress(LINES.encode()),
    "json list": json.dumps(OBJECTS, indent=2),
    "json objects one after another": "".join(json.dumps(row, indent=2) for row in OBJECTS),
    "json list in an object": json.dumps({"version": 1, "tags": ["a"], "data": OBJECTS}),
    "json columns": json.dumps({key: [row[key] for row in OBJECTS] for key in OBJECTS[0]}),
    "json columns by pandas": json.dumps({key: dict(enumerate(row[key] for row in OBJECTS)) for key in OBJECTS[0]}),
}


@pytest.mark.parametrize("form", SAME_TABLE)
def test_every_form_of_a_table_gives_the_same_texts(form):
    assert texts_in(SAME_TABLE[form]) == (ROWS, [])


def test_a_workbook_is_read_from_the_sheet_with_the_table_and_keeps_its_row_numbers():
    table = {"B2": "Title", "B4": "Text", "C4": "Class", "B5": "007", "C5": 1, "B6": "No label", "B7": 12, "C7": 0}
    assert texts_in(workbook({"A1": "Notes"}, table)) == ([("007", "1"), ("12", "0")], [(6, "The label is empty.")])


def test_imdbs_archive_gives_its_labelled_reviews_and_mentions_the_rest():
    members = {
        "aclImdb/README": "About",
        "aclImdb/train/urls_pos.txt": "addresses",
        "aclImdb/train/pos/0_9.txt": "Good.<br />Very.",
        "aclImdb/test/neg/1_2.txt": "Bad.",
        "aclImdb/train/unsup/2_0.txt": "Who knows?",
    }
    for archive in (tarred(members), zipped(members)):
        texts, [problem] = texts_in(archive)
        assert texts == [("Good.<br />Very.", "pos"), ("Bad.", "neg")]
        assert "unsup/" in problem.message


def test_a_tab_separated_corpus_may_open_a_text_with_a_quotation_mark():
    texts, problems = texts_in('text\tlabel\n"Unclosed\t1\n"Great" he said\t0\n')
    assert (texts, problems) == ([('"Unclosed', "1"), ('"Great" he said', "0")], [])


def test_rows_left_out_are_listed_by_the_line_they_start_on():
    content = 'text,label\n"two\nlines",a\n,a\nno label\none, two,a\n"stray" quote,a\nnul\0,a\ntext,label\nlast,b\n'
    texts, problems = texts_in(content)
    assert texts == [("two\nlines", "a"), ("last", "b")]
    assert [line for line, _ in problems] == [4, 5, 6, 7, 8, 9]


def test_a_bad_line_of_json_costs_only_that_line():
    texts, problems = texts_in('{"text": "a", "label": 1}\n{"text": \n[1]\n{"text": "\\ud800", "label": 1}\n')
    assert texts == [("a", "1")]
    assert [line for line, _ in problems] == [2, 3, 4]


def test_spellings_of_one_label_are_one_class():
    texts, _ = texts_in("text,label\na,Positive\nb,positive.\nc, POSITIVE\nd,1\ne,01\n")
    assert [label for _, label in texts] == ["Positive"] * 3 + ["1", "1"]


def test_unusual_headers_are_offered_and_can_be_chosen():
    content = "A title\nid;opinion;stars\n1;Fine, really;5\n2;Poor;1\n"
    with pytest.raises(MissingColumns) as refusal:
        texts_in(content)
    assert refusal.value.table.headers == ["id", "opinion", "stars"]
    assert texts_in(content, {"text": "opinion", "label": "Stars"})[0] == [("Fine, really", "5"), ("Poor", "1")]


def test_a_file_with_no_header_keeps_its_first_row():
    assert texts_in("3,First\n4,Second\n", {"text": "column 2", "label": "column 1"})[0] == [
        ("First", "3"),
        ("Second", "4"),
    ]


def test_an_apostrophe_in_another_programs_file_is_kept():
    assert texts_in("text,label\n'-ish,a\n")[0] == [("'-ish", "a")]


REFUSALS = {
    "empty": b"",
    "is not utf-8": "text,label\ncafé,a\n".encode() + b"caf\xe9,b\n",
    "line 3 is never closed": 'text,label\nfine,a\n"cut short,a\nmore,b\n',
    "Two columns": "text,text,label\na,b,c\n",
    "damaged or cut short": gzip.compress(CSV.encode())[:-9],
    "not valid on line 3": '[\n{"text": "a", "label": 1},\n{"text" "b"}\n]',
    "ends too early": '[{"text": "a", "label": 1}',
    "400 times its size": gzip.compress(b"a,b\n" * limits.MB) * 1000,
    "Parquet file is damaged": b"PAR1....",
    "nested": '{"text": "a", "label": 1}\n' + '{"a":' * 100_000,
    "more than 1,000 different labels": "text,label\n" + "".join(f"a,{n}\n" for n in range(1001)),
    "More than 10,000 rows": "text,label\n" + "a,\n" * 10_001,
    "more than 1,000 columns": "a," * 2000,
    "workbook is damaged, or too large": workbook({"A1": "text", "B1": "label", "XFD1048576": "far away"}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        texts_in(REFUSALS[cause])


@pytest.mark.parametrize(
    ("limit", "value", "content"),
    [
        ("FILE_BYTES", 20, CSV),
        ("UNPACKED_BYTES", 20, SAME_TABLE["gzip"]),
        ("UNPACKED_BYTES", 20, SAME_TABLE["zip"]),
        ("ROWS", 2, CSV),
        ("ROWS", 2, LINES),
        ("ROWS", 2, SAME_TABLE["json list"]),
        ("ROWS", 50, CSV + "\n" * 100),
    ],
    ids=range(7),
)
def test_limits_are_enforced(monkeypatch, limit, value, content):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=r"[Ss]plit it"):
        texts_in(content)


@pytest.mark.parametrize(
    ("start", "filler"), [(b"text,label\n", b"aaaa"), (b"text,label\n", b'"\n",'), (b'[{"text": "', b"aaaa")]
)
def test_an_endless_row_is_refused_without_being_held_in_memory(start, filler):
    bomb = gzip.compress(start) + gzip.compress(filler * (limits.MB // 4)) * 60
    tracemalloc.start()
    with pytest.raises(InputError, match="longer than"):
        texts_in(bomb)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * limits.MB


def test_a_long_text_is_admitted_and_an_overlong_one_is_listed():
    texts, [problem] = texts_in(f"text,label\n{'wonderful ' * 5000},a\n{'x' * 200_000},a\n")
    assert len(texts[0].text) == 50_000
    assert problem == (3, "The text has 200,000 characters; the limit is 100,000.")


def test_a_json_list_longer_than_the_read_buffer_keeps_its_rows_and_lines():
    rows = [{"text": f"{n} " + "word " * 2000, "label": "a"} for n in range(1000)] + [{"text": "no label"}]
    texts, [problem] = texts_in(json.dumps(rows, indent=1))
    assert [text for text, _ in texts] == [row["text"] for row in rows[:-1]]
    assert problem.line == 4002


@settings(max_examples=600)
@given(st.sampled_from([*SAME_TABLE.values(), tarred({"pos/1.txt": "a"})]), st.data())
def test_a_damaged_file_never_gives_anything_but_rows_or_a_message(content, data):
    content = as_file(content).read()
    start = data.draw(st.integers(0, len(content)))
    patch = data.draw(st.binary(max_size=3) | st.text('"{}[],:\n\t', max_size=3).map(str.encode))
    damaged = content[:start] + patch + content[start + data.draw(st.integers(0, 4)) :]
    with suppress(InputError):
        assert all(text.strip() and label for text, label in texts_in(damaged)[0])
    with suppress(InputError), open_examples(as_file(damaged), ExampleFileOptions({"adversarial": "label"})) as table:
        assert all(example.original.strip() for example in read_examples(table, Verdicts(table)))


@pytest.mark.parametrize(
    ("cell", "value"), [("0,125", 0.125), ("12,5", 12.5), ("1e-3", 0.001), ("０．５", 0.5), ("NA", None)]
)
def test_numbers_are_read_as_people_write_them(cell, value):
    assert cells.number(cell, "score") == value


@pytest.mark.parametrize("cell", ["1,250", "inf", "about 3"])
def test_an_ambiguous_number_is_not_guessed_at(cell):
    with pytest.raises(InputError, match=cell):
        cells.number(cell, "score")


def test_stray_quotation_marks_do_not_join_the_rows_of_an_unquoted_tsv():
    rows = [('"Great start', "1"), ("Dull", "0"), ('On a 12"', "0")]
    assert texts_in("text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows)) == (rows, [])


def test_a_quoted_tsv_may_hold_tabs_and_line_breaks():
    assert texts_in('text\tlabel\n"One\nand\ttwo"\t1\n') == ([("One\nand\ttwo", "1")], [])
