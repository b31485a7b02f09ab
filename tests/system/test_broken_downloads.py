import http.client
import socket
from urllib.parse import urlsplit

import pytest
import requests

from tests.samples import as_csv
from tests.system.installation import wait_until


def test_a_download_whose_data_set_is_deleted_midway_fails_visibly(installation, tmp_path):
    (path := tmp_path / "texts.csv").write_bytes(as_csv((f"{n} " + "word " * 2000, n % 2) for n in range(6000)))
    dataset = installation.json("import_texts", path, "--name", "large")["dataset"]
    address = installation.serve()
    headers = {"Authorization": "Bearer " + installation.json("add_token", "admin")["token"]}

    download = http.client.HTTPConnection(urlsplit(address).netloc)
    download.connect()
    download.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    download.request("GET", f"/api/v1/datasets/{dataset}/texts.json", headers=headers)
    response = download.getresponse()
    assert requests.delete(f"{address}/api/v1/datasets/{dataset}", headers=headers).status_code == 204
    wait_until(lambda: installation.query("SELECT count(*) FROM attacks_text") == [(0,)])
    with pytest.raises(http.client.IncompleteRead):
        response.read()
