"""Files as people save and publish them, and the choices of how to read one."""

import gzip
import io
import json
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from pyarrow.parquet import write_table

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.example_survey import survey_examples
from attacks.formats.examples import open_examples
from attacks.formats.file_options import TextFileOptions
from attacks.formats.readers.encodings import GUESSED
from attacks.formats.tables import MissingColumns
from attacks.formats.texts import open_texts
from tests.attacks.formats.files import as_file, tarred, texts_in, workbook, zipped

CASES = Path(__file__).parents[2] / "cases"
TWO = [("a warm film", "pos"), ("a dull film", "neg")]
CSV = "text,label\na warm film,pos\na dull film,neg\n"


def case(name):
    return (CASES / name).read_bytes()


def table_of(content, **options):
    with open_texts(as_file(content), TextFileOptions(**options)) as table:
        return table


def rows_of(content, **options):
    with open_texts(as_file(content), TextFileOptions(**options)) as table:
        return list(table)


def parquet(columns, metadata=None):
    write_table(pa.table(columns, metadata=metadata), file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "label", "encoding"),
    [
        ("excel-windows.csv", "Verdict", "cp1252"),
        ("excel-mac.csv", "Verdict", "mac_roman"),
        ("excel-unicode.txt", "Verdict", "utf-16"),
        ("header-with-line-break.xlsx", "Verdict (1-3)", ""),
        ("two-cell-title.xlsx", "Verdict", ""),
        ("data-on-second-sheet.xlsx", "Verdict", ""),
    ],
)
def test_what_excel_saves_offers_its_own_headers_and_keeps_its_characters(name, label, encoding):
    with pytest.raises(MissingColumns) as refusal:
        texts_in(case(name))
    assert (refusal.value.table.headers, refusal.value.table.encoding) == (["No.", "Customer says", label], encoding)
    texts, problems = texts_in(case(name), {"text": "Customer says", "label": label})
    assert (len(texts), problems) == (13, [])
    assert texts[0] == ("It’s a “great” café – really…", "Good")
    assert texts[8].text.startswith("price £5")


@pytest.mark.parametrize("encoding", ["cp1252", "mac_roman"])
@pytest.mark.parametrize("word", ["café", "it’s", "“no”", "–", "cliché."])
def test_one_accent_is_enough_to_tell_excels_encodings_apart_and_is_quoted(word, encoding):
    content = f"text,label\r\nA plain film,pos\r\nWell {word} then,neg\r\n".encode(encoding)
    assert texts_in(content)[0][1].text == f"Well {word} then"
    assert f"Read as {encoding}, it has “{word}”." in table_of(content).notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[("Well García then", "mac_roman"), ("Ramtha’s film", "cp1252"), ("by Sigurðsson", "cp1252")],
        *[("a naïve café", "cp850"), ("Sí señor", "cp850"), ("değil şu", "cp1254"), ("by Yılmaz", "cp1254")],
        *[("by Kovačević", "cp1250"), ("set in Łódź", "cp1250")],
    ],
)
def test_a_file_that_does_not_show_its_encoding_asks_for_it(text, encoding):
    content = f"text,label\r\n{text},neg\r\n".encode(encoding)
    with pytest.raises(InputError, match=r"read as '.+' in cp1252, or '.+' in mac_roman") as refusal:
        texts_in(content)
    assert refusal.value.field == "encoding"
    assert [row["text"] for row in rows_of(content, encoding=encoding)] == [text]


def test_a_file_pasted_together_from_two_encodings_is_refused():
    content = "text,label\nA café,pos\n".encode() + "It’s “so” très naïve,neg\n".encode("cp1252") * 20
    with pytest.raises(InputError, match="is not utf-8"):
        texts_in(content)


BEYOND_ASCII = "naïve señor García Müller schön façade Zoë déjà São país París Åsa Émile à où Raúl Brontë œuvre Größe"
BEYOND_ASCII += " €5 £5 20° © – — so… • ‘odd’ “Mr.” „gut“ we’ll Ann’s l’été well—no 1–2 it´s ¿qué? CAFÉ"


@given(st.lists(st.sampled_from(BEYOND_ASCII.split()), min_size=1, max_size=4), st.sampled_from(GUESSED))
def test_excels_encodings_are_read_right_or_asked_for(words, encoding):
    text = f"Well {' and '.join(words)} then"
    try:
        assert texts_in(f"text,label\r\n{text},neg\r\n".encode(encoding))[0] == [(text, "neg")]
    except InputError as refusal:
        assert refusal.field == "encoding"


@pytest.mark.parametrize(
    ("name", "labels", "lines_left_out"),
    [
        ("parquet.parquet", {"0": 1, "1": 2}, []),
        ("no-header.tsv", {"0": 1, "1": 2}, []),
        ("label-first.txt", {"0": 2, "1": 2}, []),
        ("list-label.jsonl", {"positive": 1, "negative": 1}, [3]),
        ("several-lists.json", {"0": 1, "1": 1}, []),
        ("class-files.zip", {"pos": 2, "neg": 2}, []),
    ],
)
def test_a_published_corpus_needs_no_choice(name, labels, lines_left_out):
    texts, problems = texts_in(case(name))
    assert Counter(label for _, label in texts) == labels
    assert [line for line, _ in problems] == lines_left_out


SAME_TEXTS = {
    "fastText": "__label__pos a warm film\n__label__neg a dull film\n",
    "fastText with commas": "__label__pos , a warm film\r\n__label__neg , a dull film",
    "class words first": "pos a warm film\n\nneg a dull film\n",
    "UTF-16 JSON": json.dumps([{"text": text, "label": label} for text, label in TWO]).encode("utf-16"),
    "Label Studio": json.dumps(
        [{"text": text, "label": [label], "annotations": [{"id": 1}, {"id": 2}]} for text, label in TWO]
    ),
    "one row a line inside an object": '{"data": [\n{"text": "a warm film", "label": "pos"},\n'
    '{"text": "a dull film", "label": "neg"}\n]}',
    "a table beside a readme": zipped({"set/README.txt": "About, briefly", "set/LICENSE": "MIT", "set/all.csv": CSV}),
    "a table in a tar": tarred({"./set/readme.md": "About", "./set/codes.csv": "a,b\n1,2", "./set/all.csv": CSV}),
    "tables in splits": zipped({"test/data.txt": "text,label\nother,pos", "train/data.txt": CSV}),
    "Parquet in a zip": zipped(
        {"README.md": "", "a.parquet": parquet({"text": [t for t, _ in TWO], "y": ["pos", "neg"]})}
    ),
    "class files by name": zipped({"pos.txt": "a warm film\n", "neg.txt": "a dull film\n", "rt.README.1.0.txt": "x"}),
    "a title above two columns": "Exported:,3 March\n\n" + CSV,
}


@pytest.mark.parametrize("form", SAME_TEXTS)
def test_other_files_of_those_kinds(form):
    assert texts_in(SAME_TEXTS[form]) == (TWO, [])


def test_class_folders_may_have_any_name():
    members = {"news/about.txt": "x", "news/sport/001.txt": "A win.", "news/sci.space/60151": "A launch."}
    assert texts_in(tarred(members))[0] == [("A win.", "sport"), ("A launch.", "sci.space")]


def test_the_files_of_an_archive_share_one_encoding():
    members = {"rt.pos": "a café\n".encode("cp1252"), "rt.neg": "it’s dull\n".encode("cp1252")}
    assert texts_in(zipped(members))[0] == [("a café", "pos"), ("it’s dull", "neg")]


def test_hugging_faces_class_names_replace_its_numbers():
    about = {"info": {"features": {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}}}
    columns = {"text": ["a warm film", "a dull film", "who knows"], "label": [1, 0, -1], "picture": [b"\xff"] * 3}
    assert texts_in(parquet(columns, {"huggingface": json.dumps(about)})) == (TWO, [(3, "The label is empty.")])


def test_a_parquet_file_that_unpacks_without_bound_is_refused():
    repeated = pa.DictionaryArray.from_arrays([0] * 10_000, ["a" * 90_000])
    with pytest.raises(InputError, match="too large to open"):
        texts_in(parquet({"text": repeated, "label": [0] * 10_000}))


@pytest.mark.parametrize(
    "content",
    ['{"text": "a", "label": ["x"]}\n{"text": "b", "label": ["x", "y"]}', "__label__x a\n__label__x __label__y b"],
)
def test_a_text_with_several_labels_is_left_out(content):
    assert texts_in(content) == ([("a", "x")], [(2, "The row has several values for the label.")])


def test_numbered_lines_are_not_labelled_ones():
    with pytest.raises(MissingColumns, match="No column was found for the text"):
        texts_in("".join(f"{number} a film\n" for number in range(9)))


def test_one_list_is_read_and_the_others_are_named():
    assert "Read “sentiment”, and not “answers”." in table_of(case("several-lists.json")).notes[0]
    assert "Where is the key?" in texts_in(case("several-lists.json"), sheet="answers")[0][0].text


def test_a_sheet_inside_an_archive_can_be_chosen():
    header = {"A1": "text", "B1": "label"}
    book = workbook(header | {"A2": "Fine", "B2": "pos"}, header | {"A2": "Dull", "B2": "neg"})
    archive = zipped({"a.xlsx": book, "b.csv": CSV})
    assert table_of(archive).sheets == ["a.xlsx/Sheet1", "a.xlsx/Sheet2", "b.csv"]
    assert texts_in(archive, sheet="a.xlsx/Sheet2")[0] == [("Dull", "neg")]


@pytest.mark.parametrize("first", [("fine film", "1"), ("fine film", "y")])
def test_a_row_of_data_is_never_offered_or_taken_as_the_header(first):
    content = f"7,{','.join(first)}\n8,dull film,{first[1]}\n"
    for columns in ({}, {"text": first[0], "label": first[1]}):
        with pytest.raises(MissingColumns) as refusal:
            texts_in(content, columns)
        assert refusal.value.table.headers == ["column 1", "column 2", "column 3"]


def test_a_sentence_is_no_header_though_its_label_never_recurs():
    with pytest.raises(MissingColumns, match="no header row"):
        texts_in("a tired old joke\tanger\nnever dull\tjoy\n", {"text": "a tired old joke", "label": "anger"})


def test_a_surveys_question_is_a_header():
    columns = {"text": "What did you think of it?", "label": "Mood"}
    assert texts_in("What did you think of it?,Mood\nIt was fine.,joy\n", columns)[0] == [("It was fine.", "joy")]


def test_a_header_may_look_like_data_in_a_column_that_is_not_used():
    assert texts_in("Satz,Urteil,2019\nGut,a,5\n", {"text": "Satz", "label": "Urteil"})[0] == [("Gut", "a")]


def test_the_header_row_can_be_chosen():
    assert texts_in("text,label\nold,x\n" + "note\n" * 40 + CSV, header_row=43) == (TWO, [])
    assert len(texts_in(CSV, {"text": "column 1", "label": "column 2"}, header_row=0)[0]) == 3


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CSV, {"sheet": "Data"}),
        (case("several-lists.json"), {"sheet": "Data"}),
        (CSV, {"header_row": 9}),
        (CSV, {"header_row": -1}),
        (case("list-label.jsonl"), {"header_row": 1}),
        (CSV, {"encoding": "base64"}),
        (CSV + "café,pos", {"encoding": "ascii"}),
    ],
    ids=range(7),
)
def test_a_choice_that_does_not_fit_the_file_is_refused_by_name(content, options):
    with pytest.raises(InputError) as refusal:
        texts_in(content, **options)
    assert [refusal.value.field] == list(options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_lie_far_into_the_file_and_across_two_blocks(encoding):
    start = "text,label\n" + f"{'a' * 997},b\n" * 2097
    last = ("a film " * 30)[: 2 * limits.MB - len(start) - 4] + "café"
    assert texts_in(f"{start}{last},b\n".encode(encoding))[0][-1].text == last


@given(st.text(st.characters(codec="utf-8", exclude_characters='\0"'), min_size=1).filter(str.strip))
def test_utf8_is_never_taken_for_anything_else(text):
    assert texts_in(f'text,label\n"{text}",a\n')[0] == [(text, "a")]


@pytest.mark.parametrize("gap", [0, 5000])
def test_utf8_with_one_bad_byte_is_refused(gap):
    content = ("text,label\n" + "a café,pos\n" * (1 + gap)).encode() + b"it\x92s dull,neg\n"
    with pytest.raises(InputError, match="it�s dull"):
        texts_in(content)


@pytest.mark.parametrize(
    "content",
    [
        'text,label\nfine,a\n"cut sho',
        'text,label\nfine,a\n"cut short\n',
        'label\ttext\na\t"fine"\nb\t"cut sho',
        '{"text": "fine", "label": 1}\n{"text": "cut sho',
        gzip.compress(b'text,label\nfine,a\n"cut sho'),
    ],
    ids=range(5),
)
def test_a_file_cut_off_inside_a_text_on_its_last_line_is_refused(content):
    with pytest.raises(InputError, match="cut short"):
        texts_in(content)


def examples_in(content):
    with open_examples(as_file(content)) as table:
        return survey_examples(table)


def test_textfoolers_log_gives_its_examples():
    survey = examples_in(case("text-log.txt"))
    assert survey.outcomes == {"successful": 2}
    assert survey.sample[0][:4] == (
        "the garden was lovely and calm",
        "the garden was quaint and calm",
        "successful",
        "1",
    )
    assert examples_in(case("text-log.txt") + b"orig sent (1):\tnot bad\nadv sent (0):\t\n").outcomes["skipped"] == 1
    with pytest.raises(InputError, match="cut short"):
        examples_in(case("text-log.txt") + b"orig sent (1):\tnot b")


def test_textfoolers_pairs_keep_their_premise():
    log = "orig premise:\tA dog runs\norig hypothesis (0):\tIt is fast\nadv hypothesis (2):\tIt is prompt\n\n"
    assert examples_in(log).sample[0].adversarial == "Premise: A dog runs\nHypothesis: It is prompt"


def test_textattacks_text_log_gets_a_hint():
    with pytest.raises(InputError, match="--log-to-csv"):
        examples_in(f"{'-' * 45} Result 1 {'-' * 45}\n[[1 (99%)]] --> [[0 (60%)]]\n\na [[good]] film\n")


@pytest.mark.django_db
def test_the_command_names_its_options_and_how_it_read_the_file(capsys):
    with pytest.raises(CommandError, match="--text-column and --label-column, or --sheet, or --header-row"):
        call_command("import_texts", CASES / "data-on-second-sheet.xlsx", "--name=a")
    command = [
        "import_texts",
        CASES / "excel-mac.csv",
        "--name=a",
        "--text-column=Customer says",
        "--label-column=Verdict",
    ]
    with pytest.raises(CommandError, match="Choose with --encoding"):
        call_command(*command, "--encoding=utf-8")
    call_command(*command)
    assert "Columns not used: No.\nEncoding: mac_roman\n" in capsys.readouterr().out
