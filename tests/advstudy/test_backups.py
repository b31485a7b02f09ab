import gzip
import io
import json
import stat
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import CommandError, call_command
from django.db import connection
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from advstudy.backups.file import APPS_LEFT_OUT, restore_backup, write_backup
from annotation.models import Answer, Study
from annotation.services.erasure import withdraw
from attacks.errors import InputError
from attacks.models import Dataset, Example, TrainedVictim
from tests.annotation.factories import answer, arrive, open_study

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    models = [model for model in apps.get_models(True) if model._meta.app_label not in APPS_LEFT_OUT]
    return {model._meta.label: list(model._base_manager.order_by("pk").values()) for model in models}


def backed_up():
    write_backup(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def study():
    study = open_study()
    answer(arrive(study), steps=12)
    return study


def test_every_row_of_every_model_comes_back_as_it_was(study, researcher):
    TrainedVictim.objects.create(name="mine", accuracy=0.1 + 0.2, weights=bytes(range(256)), labels=["é", None])
    Example.objects.filter(position=0).update(original='tab\t "quote" \\N \\ \r\n 😀 %s', seconds=float("inf"))
    Study.objects.update(closed_at=study.created_at.replace(microsecond=0) + timedelta(days=180))
    before, backup = everything(), backed_up()
    answer(arrive(study))
    Dataset.objects.all().delete()
    restore_backup(io.BytesIO(backup))
    assert everything() == before
    assert Study.objects.filter(closed_at=Study.objects.get().closed_at).exists()


def test_every_kind_of_column_is_one_that_a_backup_can_hold():
    kinds = {field.get_internal_type() for model in apps.get_models() for field in model._meta.concrete_fields}
    plain = ("AutoField", "IntegerField", "CharField", "SlugField", "TextField", "BooleanField", "FloatField")
    other = ("JSONField", "DateTimeField", "BinaryField", "ForeignKey", "OneToOneField", "GenericIPAddressField")
    assert not [kind for kind in kinds if not kind.endswith(plain + other)]


def test_nobody_stays_signed_in_and_no_session_is_in_the_file(researcher):
    backup, key = backed_up(), Session.objects.get().session_key
    assert key.encode() not in gzip.decompress(backup)
    restore_backup(io.BytesIO(backup))
    assert researcher.get("/admin/").status_code == 302


def test_the_ids_of_withdrawn_answers_are_not_given_out_again(study):
    leaver = answer(arrive(study), steps=12)
    last = leaver.answers.latest("pk").pk
    withdraw(leaver)
    backup = backed_up()
    call_command("flush", interactive=False)
    for _ in range(2):  # a backup of a restored database remembers them too
        restore_backup(io.BytesIO(backup))
        backup = backed_up()
    assert answer(arrive(study), steps=12).answers.earliest("pk").pk == last + 1


def test_a_backup_is_of_one_moment_and_holds_up_no_volunteer(study):
    other = connection.copy()
    before = everything()

    def write_meanwhile(done, total):
        with other.cursor() as cursor:
            cursor.execute("UPDATE annotation_answer SET active_ms = active_ms + 1")

    write_backup(file := io.BytesIO(), progress=write_meanwhile)
    other.close()
    assert everything() != before
    restore_backup(io.BytesIO(file.getvalue()))
    assert everything() == before


def test_a_damaged_or_cut_file_changes_nothing(study):
    backup = backed_up()
    answer(arrive(study), steps=12)
    before = everything()

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(at=st.integers(10, len(backup) - 1), cut=st.booleans())
    def check(at, cut):
        damaged = backup[:at] if cut else backup[:at] + bytes([backup[at] ^ 0xFF]) + backup[at + 1 :]
        # One wrong byte in some hundreds gives rows that the database refuses before gzip checks its sum.
        with pytest.raises(InputError, match=r"damaged|refused part of the backup"):
            restore_backup(io.BytesIO(damaged))

    check()
    with pytest.raises(InputError, match="damaged"):  # only the checksum is wrong
        restore_backup(io.BytesIO(backup[:-8] + bytes(4) + backup[-4:]))
    assert everything() == before


def test_damage_does_not_pass_for_a_later_version(study):
    stored = gzip.compress(gzip.decompress(backed_up()), compresslevel=0)
    with pytest.raises(InputError, match="damaged"):
        restore_backup(io.BytesIO(stored.replace(b"0001_initial", b"9001_initial", 1)))


def test_a_backup_with_a_row_that_points_nowhere_changes_nothing(study):
    lines = [json.loads(line) for line in gzip.decompress(backed_up()).splitlines()]
    [answers] = [line[1] for line in lines[1:-1] if line[0] == Answer._meta.db_table]
    answers[0][lines[0]["columns"][Answer._meta.db_table].index("item_id")] = 10**9
    before = everything()
    with pytest.raises(InputError, match="refused part of the backup"):
        restore_backup(io.BytesIO(gzip.compress("\n".join(map(json.dumps, lines)).encode())))
    assert everything() == before


@pytest.mark.parametrize("change", [{"format_version": 2}, {"migrations": [["attacks", "9999_later"]]}])
def test_a_backup_of_a_later_version_names_the_version_that_reads_it(change):
    header = write_backup(io.BytesIO()) | change | {"advstudy": "9.9"}
    with pytest.raises(InputError, match=r"made by advstudy 9\.9, which is later"):
        restore_backup(io.BytesIO(gzip.compress(json.dumps(header).encode())))


@pytest.mark.parametrize("content", [b"", b"text,label\n", b"[1]"])
def test_another_kind_of_file_is_refused(content):
    for file in (content, gzip.compress(content)):
        with pytest.raises(InputError, match="not a file made by"):
            restore_backup(io.BytesIO(file))


def test_the_commands_overwrite_neither_a_file_nor_data_unless_asked(study, tmp_path):
    call_command("backup", tmp_path)
    [path] = tmp_path.iterdir()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with pytest.raises(CommandError, match="pass --replace"):
        call_command("backup", path)

    User.objects.create_user("newcomer")
    with pytest.raises(CommandError, match=rf"already holds data \(answers: {Answer.objects.count()}, studies: 1"):
        call_command("restore", path)
    assert User.objects.exists()
    call_command("restore", path, replace=True)
    assert not User.objects.exists()
    assert study.answers.exists()
