"""Stand-ins on loopback for Prolific and SONA, which send members to a study and take them back as those do."""

import csv
import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Panel(ThreadingHTTPServer):
    """`start?member=ID` redirects to `study_link`, filled in. Any other path is a way back."""

    study_link = ""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if address.path != "/start":
            self.send_response(200 if self.server.take_back(query, self.headers.get("Cookie", "")) else 400)
        elif link := self.server.send_out(query["member"]):
            self.send_response(302)
            self.send_header("Location", link)
            self.send_header("Set-Cookie", f"member={query['member']}; Path=/submissions")
        else:
            self.send_response(409)
        self.end_headers()

    def log_message(self, *arguments):
        pass


class Prolific(Panel):
    STATUSES = {"COMPLETED": "APPROVED", "FAILED": "REJECTED", "DECLINED": "RETURNED", "FULL": "RETURNED"}

    def __init__(self):
        super().__init__()
        self.places, self.statuses = 0, {}
        self.exits = {f"exit_{code.lower()}": f"{self.url}/submissions/complete?cc={code}" for code in self.STATUSES}

    @property
    def recruiting(self):
        return sum(status in ("ACTIVE", "APPROVED") for status in self.statuses.values()) < self.places

    def send_out(self, member):
        if member not in self.statuses and not self.recruiting:
            return None
        self.statuses.setdefault(member, "ACTIVE")
        return self.study_link.replace("{{%PROLIFIC_PID%}}", member) + "&STUDY_ID=s1&SESSION_ID=x1"

    def take_back(self, query, cookie):
        member = cookie.partition("member=")[2].partition(";")[0]
        self.statuses[member] = self.STATUSES[query["cc"]]
        return True

    def export(self):
        rows = [(f"sub-{member}", member, status, "") for member, status in self.statuses.items()]
        csv.writer(file := io.StringIO()).writerows([("Submission id", "Participant id", "Status", "Age"), *rows])
        return file.getvalue().encode()


class Sona(Panel):
    def __init__(self):
        super().__init__()
        self.signed_up, self.credited = set(), set()
        self.completion_link = f"{self.url}/webstudy_credit.aspx?experiment_id=7&credit_token=abc&survey_code=XXXX"

    def send_out(self, member):
        self.signed_up.add(member)
        return self.study_link.replace("%SURVEY_CODE%", member)

    def take_back(self, query, cookie):
        self.credited |= self.signed_up & {query["survey_code"]}
        return query["survey_code"] in self.signed_up
