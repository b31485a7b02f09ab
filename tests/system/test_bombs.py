import gzip
import io
import zipfile

import psutil
import pytest
import requests

from tests.system.installation import wait_until

MB = 1024 * 1024
HEADER, ROWS = b"text,label\n", b"a good film,pos\n" * MB


def zipped(repeats):
    with (
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("a.csv", "w") as rows,
    ):
        rows.writelines([HEADER, *[ROWS] * repeats])
    return file.getvalue()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_DATA"), reason="needs Linux, to limit a running process")
def test_an_archive_that_unpacks_without_bound_is_refused_under_a_memory_cap(installation):
    uploads = installation.serve() + "/api/v1/uploads"
    script = requests.Session()
    script.headers["Authorization"] = f"Bearer {installation.run('add_token', 'admin').stdout.strip()}"

    def preview(content):
        upload = script.post(uploads, {"kind": "texts"}, files={"file": content}).json()
        return wait_until(lambda: script.get(f"{uploads}/{upload['id']}").json()["preview"])

    assert preview(HEADER + ROWS[: 2 * MB])["size"]  # the server and the worker have now loaded all that they need
    [server] = installation.processes
    processes = [psutil.Process(server.popen.pid), *server.children()]
    for process in processes:
        process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + 150 * MB, psutil.RLIM_INFINITY))

    # 400 MB, which the server reads; 16 GB, which goes to the worker; and 320 MB in a zip file.
    for bomb in [gzip.compress(ROWS) * 25, gzip.compress(ROWS) * 1000, zipped(20)]:
        assert "unpacks to more than" in preview(bomb)["error"]
    assert server.children() == processes[1:]
    assert "Traceback" not in server.log.read_text()
