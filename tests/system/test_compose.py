"""docker-compose.yml and the Dockerfile, as far as they can be tried without a Docker engine."""

import re
import socket
import stat

import pytest
import requests

from tests.annotation.pages import Page
from tests.samples import as_csv, reviews
from tests.system import studies
from tests.system.installation import wait_until
from tests.system.servers import free_port
from tests.system.stack import ROOT, Stack, compose, configuration, passwords


@pytest.mark.parametrize("missing", passwords())
def test_there_is_no_default_password(missing):
    refusal = compose("config", "-q", **passwords() | {missing: ""})
    assert refusal.returncode
    assert f"{missing} is missing a value: put it in .env" in refusal.stderr


def test_only_the_proxy_faces_the_world_and_workers_scale_by_count():
    services = configuration(WORKERS="3")["services"]
    assert services["worker"]["deploy"]["replicas"] == 3
    open_ports = [
        name for name, service in services.items() for port in service.get("ports", []) if "host_ip" not in port
    ]
    assert set(open_ports) == {"proxy"}
    for name in ("web", "worker", "sweeper"):
        assert services[name]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["advstudy"]


def test_every_setting_reaches_the_containers_and_is_documented():
    names = set(re.findall(r'env\.\w+\(\s*"(\w+)"', (ROOT / "advstudy" / "settings.py").read_text()))
    assert names - set(configuration()["services"]["web"]["environment"]) == {"ADVSTUDY_DEBUG"}
    assert [name for name in names if f"`{name}`" not in (ROOT / "docs" / "deployment.md").read_text()] == []


class Site:
    """The whole stack behind its proxy. No worker shares a disk with the web server."""

    def __init__(self, stack, address):
        self.stack, self.address, self.installation = stack, address, stack.installation
        self.web = stack.serve()
        self.certificate = str(stack.up_proxy())
        stack.up("sweeper", own_disk=True)
        self.workers = [
            stack.up("worker", own_disk=True) for _ in range(stack.services["worker"]["deploy"]["replicas"])
        ]
        self.password = self.installation.json("add_user", "ada", "--role", "administrator")["password"]

    def browser(self):
        session = requests.Session()
        session.trust_env, session.verify, session.headers["Origin"] = False, self.certificate, self.address
        return session

    def submit(self, browser, path, **fields):
        url = self.address + path
        return browser.post(url, Page(browser.get(url).text).fields | fields)

    def logs(self):
        logs = [process.log for process in self.installation.processes] + [self.stack.postgres.log]
        return "".join(log.read_text() for log in logs)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    address = f"https://localhost:{free_port()}"
    with Stack(tmp_path_factory.mktemp("stack"), ADVSTUDY_PUBLIC_URL=address, WORKERS="2") as stack:
        yield Site(stack, address)


def test_every_service_passes_its_health_check(site):
    for service in ("postgres", "redis", "web", "worker", "sweeper"):
        assert site.stack.healthy(service), service


def test_the_deployment_check_is_clean_and_the_secret_key_is_its_owners_alone(site):
    check = site.installation.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in check.stdout, check.stderr
    assert stat.S_IMODE((site.installation.home / "secret-key").stat().st_mode) == 0o600


def test_a_researcher_signs_in_over_https_and_workers_import_and_attack_an_upload(site):
    browser = site.browser()
    home = site.submit(browser, "/admin/login/", username="ada", password=site.password)
    assert home.url == f"{site.address}/admin/"
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert all(cookie.secure for cookie in browser.cookies)
    assert browser.get(f"{site.address}/static/css/base.css").ok
    assert requests.get(f"{site.stack.address}/admin/", allow_redirects=False).headers["Location"].startswith("https:")

    token = re.search(r"advstudy_[0-9a-f]+", site.submit(browser, "/admin/api/", name="script").text)[0]
    browser.headers["Authorization"] = f"Bearer {token}"

    def finished(url):
        wait_until(lambda: browser.get(url).json()["status"] not in ("waiting", "running"))
        return browser.get(url).json()

    rows = [(f"{text} ({copy})", label) for copy in range(30) for text, label in reviews(100)]
    api = f"{site.address}/api/v1"
    upload = browser.post(f"{api}/uploads", {"kind": "texts"}, files={"file": as_csv(rows)}).json()
    assert upload["job"], "too small to need a worker"
    job = browser.post(f"{api}/uploads/{upload['id']}/import", json={"name": "uploaded"}).json()
    imported = finished(f"{api}/jobs/{job['id']}")["result"]
    asked = {"dataset": imported["dataset"], "methods": ["greedy"], "count": 40}
    [run] = browser.post(f"{api}/runs", json=asked).json()["results"]
    assert finished(f"{api}/runs/{run['id']}")["summary"]["successful"] > 0
    assert all(worker.popen.poll() is None for worker in site.workers)
    assert token not in site.logs()


def test_an_oversized_request_is_refused_before_its_body_is_sent(site):
    for path, length in [("/api/v1/uploads", 10**10), ("/admin/login/", 10**6)]:
        with socket.create_connection(("127.0.0.1", site.stack.port), timeout=60) as client:
            head = f"POST {path} HTTP/1.1\nHost: localhost\nX-Forwarded-Proto: https\nContent-Length: {length}\n\n"
            client.sendall(head.replace("\n", "\r\n").encode())
            assert client.recv(100).startswith(b"HTTP/1.1 413")


def test_no_log_holds_a_private_link_or_a_panel_id(site):
    path, browser = site.installation.call(studies.open_for, 20), site.browser()
    private = site.submit(browser, path, consent="yes").url
    token = private.split("/")[-2]
    assert private == f"{site.address}/v/{token}/"

    with socket.create_connection(("127.0.0.1", site.stack.port)) as client:
        client.sendall(f"GET /v/{token}/\r\n\r\n".encode())
        assert b" 400 " in client.recv(100)
    with site.installation.connect() as database:
        database.execute("ALTER TABLE annotation_volunteer RENAME TO away")
        assert browser.get(private).status_code == 503
        database.execute("ALTER TABLE away RENAME TO annotation_volunteer")
    site.web.kill()
    assert browser.get(f"{private}?PROLIFIC_PID=someone").status_code == 502
    site.web = site.stack.serve()

    assert "Invalid request" in site.logs()
    assert 'relation "annotation_volunteer" does not exist' in site.logs()
    for secret in (token, path.split("/")[-2], "someone", site.password):
        assert secret not in site.logs()
