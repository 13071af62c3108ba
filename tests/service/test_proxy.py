"""The manual's nginx configuration, on loopback in front of a server with accounts."""

import shutil
import socket
import ssl
import subprocess

import httpx2
import pytest

from tests.service.manual import example
from tests.service.toy import PROGRAM, SECRET
from tests.services import PASSWORD, Process, Server, free_port, result_of, submit, upload

pytestmark = pytest.mark.services

CERTIFY = (
    "openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout survalid.key -out survalid.pem"
)


class Nginx(Process):
    def __init__(self, folder, port, upstream):
        self.port = port
        subprocess.run(CERTIFY.split(), cwd=folder, check=True, capture_output=True)
        block = example("The TLS proxy", "nginx", "operations")
        for old, new in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "http://127.0.0.1:8000": upstream,
            "/etc/ssl": str(folder),
            "/var/log/nginx": str(folder),
        }.items():
            block = block.replace(old, new)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        alone = "daemon off; master_process off; pid pid; error_log stderr; events {}"
        (folder / "nginx.conf").write_text(f"{alone} http {{ {scratch} {block} }}")
        program = shutil.which("nginx") or "/usr/sbin/nginx"
        super().__init__([program, "-p", folder, "-c", "nginx.conf"], folder / "nginx.log")

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def test_a_browsers_work_passes_through_and_leaves_no_trace(tmp_path, table, gate):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    server = Server(tmp_path / "server", program=PROGRAM, accounts="true", public_url=url)
    with server, Nginx(tmp_path, port, server.url):
        server.add_user("ann")
        trust = ssl.create_default_context(cafile=tmp_path / "survalid.pem")
        options = {"headers": {"Origin": url}, "verify": trust, "timeout": 240, "trust_env": False}
        ann = httpx2.Client(base_url=f"{url}/api/v1", **options)
        answer = ann.post("/session", json={"name": "ann", "password": PASSWORD})
        assert answer.headers["set-cookie"].startswith("__Host-survalid=")
        assert "strict-transport-security" in answer.headers

        dataset = upload(ann, table)
        job = submit(ann, {"kind": "toy", "dataset": {"id": dataset}, "gate": str(gate)})
        with ann.stream("GET", f"/jobs/{job}/events") as stream:
            # The job is held, so this event cannot have waited for the stream's end.
            assert any('"running"' in line for line in stream.iter_lines())
        (gate / "open").touch()
        assert result_of(ann, job)["draws"]

        curl = ["curl", "-s", "--noproxy", "*", "--cacert", tmp_path / "survalid.pem"]
        told = subprocess.check_output([*curl, "-w", " %{http_version}", f"{url}/api/v1/session"])
        assert told.endswith(b'"user":null} 2')

        server.kill()
        assert ann.get("/jobs", params={"q": SECRET}).status_code == 502
    assert not [log for log in tmp_path.glob("*.log") if SECRET in log.read_text()]
