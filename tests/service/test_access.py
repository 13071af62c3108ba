"""Who may reach what, on a server with accounts. The walk covers every route that is documented."""

import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from survalid.store import accounts
from tests.service.cluster import Cluster
from tests.service.toy import PROGRAM
from tests.services import PASSWORD, finished, result_of, submit, until

pytestmark = pytest.mark.services

# A route that is in none of these sets is taken to need a member of the project.
PUBLIC = {
    "check_health",
    "check_readiness",
    "get_session",
    "sign_in",
    "sign_out",
    "start_sign_on",
    "finish_sign_on",
}
OPERATOR = {"get_metrics"}
PERSONAL = {"list_kinds", "list_projects", "create_project", "change_password"}
OWNERS = {
    "rename_project",
    "delete_project",
    "set_member",
    "remove_member",
    "read_audit_log",
    "list_webhooks",
    "create_webhook",
    "delete_webhook",
}
# Beside every GET, these are open to a viewer.
HARMLESS = {"preview_outcome", "check_job", "create_token", "revoke_token"}


@pytest.fixture(scope="module")
def lab(tmp_path_factory, postgres, broker):
    """Ann's project, with a dataset, a finished job, a token and a webhook."""
    folder = tmp_path_factory.mktemp("lab")
    with Cluster(folder, postgres, broker, program=PROGRAM, accounts="true") as cluster:
        api = cluster.api(webhook_hosts="127.0.0.1:9", max_job_seconds=60)
        cluster.worker()

        def person(name):
            accounts.add_user(cluster.db, name, PASSWORD)
            return api.sign_in(name)

        ann = person("ann")
        example = ann.post("/datasets/example").json()
        project, spec = example["dataset"]["project"], example["specs"]["cutpoint"]
        base, job = f"/projects/{project}", submit(ann, spec)
        result_of(ann, job)

        def join(name, role):
            client = person(name)
            ann.post(f"{base}/members", json={"name": name, "role": role}).raise_for_status()
            return client

        # The workers are not given the host, so nothing is ever sent to it.
        webhook = ann.post(f"{base}/webhooks", json={"url": "http://127.0.0.1:9/"}).json()
        ids = {
            "project_id": project,
            "dataset_id": example["dataset"]["id"],
            "job_id": job,
            "user_id": ann.get("/session").json()["user"]["id"],
            "token_id": ann.post(f"{base}/tokens", json={"name": "LIMS"}).json()["id"],
            "webhook_id": webhook["id"],
            "row": 0,
        }
        yield SimpleNamespace(
            api=api,
            person=person,
            join=join,
            ann=ann,
            project=project,
            base=base,
            spec=spec,
            job=job,
            ids=ids,
            view=ann.get(f"/jobs/{job}/view").json(),
            document=ann.get(f"{api.url}/openapi.json").json(),
        )


def walk(lab, client):
    """Call every route on Ann's things, with a valid body; yield (name, method, response)."""
    bodies = {
        "submit_job": lab.spec,
        "check_job": lab.spec,
        "preview_outcome": {},
        "create_token": {"name": "x", "role": "viewer"},
        "create_webhook": {"url": "http://127.0.0.1:9/"},
        "change_password": {"current": "wrong", "new": PASSWORD},
    }
    count = 0
    for path, operations in lab.document["paths"].items():
        part, extension = ("figures", "svg") if "figures" in path else ("tables", "csv")
        url = lab.api.url + path.format(
            **lab.ids, key=lab.view[part][0]["key"], extension=extension
        )
        for method, operation in operations.items():
            name = operation["operationId"]
            if name not in PUBLIC:
                body = bodies.get(name, {"name": "ann"}) if "requestBody" in operation else None
                params = {"project": lab.project}
                yield name, method, client.request(method, url, json=body, params=params)
                count += 1
    assert count > 35


def test_a_stranger_and_dead_credentials_get_401_everywhere(lab):
    made = lab.ann.post(f"{lab.base}/tokens", json={"name": "old", "role": "owner"}).json()
    revoked = lab.api.connect(made["token"])
    assert revoked.get(f"/jobs/{lab.job}").status_code == 200
    assert lab.ann.delete(f"{lab.base}/tokens/{made['id']}").status_code == 204
    brief = lab.ann.post(f"{lab.base}/tokens", json={"name": "brief", "days": 1e-9}).json()
    disabled = lab.join("dora", "owner")
    lab.api.admin("disable-user", "dora")
    cookie_as_token = lab.api.connect(next(iter(lab.ann.cookies.values())) + "accounts")
    stranger, expired = lab.api.connect(), lab.api.connect(brief["token"])
    for client in (stranger, revoked, expired, disabled, cookie_as_token):
        assert {
            name: r.status_code for name, _, r in walk(lab, client) if r.status_code != 401
        } == {}


def test_an_outsider_gets_404_everywhere(lab):
    other = lab.ann.post("/projects", json={"name": "Other"}).json()["id"]
    made = lab.ann.post(f"/projects/{other}/tokens", json={"name": "x", "role": "owner"}).json()
    # Ann's own token for another project is as much an outsider as a person from another lab.
    for client in (lab.person("otto"), lab.api.connect(made["token"])):
        for name, _, answer in walk(lab, client):
            if name == "check_job":
                assert answer.json()["errors"][0]["message"] == "There is no such dataset"
            elif name in OPERATOR:
                assert answer.status_code == 401
            elif name not in PERSONAL:
                assert answer.status_code == 404, name
            assert not [each for each in lab.ids.values() if each and each in answer.text], name
        assert client.get("/jobs").json()["total"] == client.get("/datasets").json()["total"] == 0
        assert client.post("/jobs", json=lab.spec).status_code == 404
    assert "one project" in lab.ann.post(f"/jobs?project={other}", json=lab.spec).json()["detail"]


def test_a_viewer_reads_everything_and_changes_nothing(lab):
    for name, method, answer in walk(lab, lab.join("vera", "viewer")):
        if name in OPERATOR | PERSONAL:
            continue
        if name in OWNERS or (method != "get" and name not in HARMLESS):
            assert answer.status_code == 403, name
        elif name in ("revoke_token", "get_signature"):  # Not hers; not that kind of job.
            assert answer.status_code == 404, name
        else:
            assert answer.is_success, name


def test_a_member_cannot_manage_the_project(lab):
    mia = lab.join("mia", "member")
    for path, operations in lab.document["paths"].items():
        for method, operation in operations.items():
            if operation["operationId"] in OWNERS:
                answer = mia.request(method, lab.api.url + path.format(**lab.ids), json={})
                assert answer.status_code == 403
    assert mia.post(f"{lab.base}/tokens", json={"name": "x", "role": "owner"}).status_code == 403


def test_a_token_follows_its_maker_and_makes_no_others(lab):
    tom = lab.join("tom", "member")
    token = lab.api.connect(tom.post(f"{lab.base}/tokens", json={"name": "x"}).json()["token"])
    finished(token, submit(token, {"kind": "toy"}))
    assert token.post(f"{lab.base}/tokens", json={"name": "y"}).status_code == 403
    member = lab.ann.post(f"{lab.base}/members", json={"name": "tom", "role": "viewer"}).json()
    assert token.post("/jobs", json={"kind": "toy"}).status_code == 403
    lab.ann.delete(f"{lab.base}/members/{member['id']}")
    assert token.get("/jobs").status_code == 401


def test_a_stream_ends_when_its_token_is_revoked(lab):
    made = lab.ann.post(f"{lab.base}/tokens", json={"name": "x"}).json()
    job = submit(lab.ann, {"kind": "toy", "chunks": 250, "seconds": 0.1})
    with lab.api.connect(made["token"]).stream("GET", f"/jobs/{job}/events") as stream:
        lab.ann.delete(f"{lab.base}/tokens/{made['id']}")
        assert b'"succeeded"' not in stream.read()
    assert lab.ann.post(f"/jobs/{job}/cancel").status_code == 200


def test_a_project_keeps_an_owner(lab):
    solo = lab.person("solo")
    project = solo.get("/projects").json()["items"][0]["id"]
    answer = solo.post(f"/projects/{project}/members", json={"name": "solo", "role": "viewer"})
    assert answer.status_code == 409


def test_guessing_is_throttled_until_the_password_is_reset(lab):
    lab.person("gus")

    def attempt(password):
        answer = lab.api.connect().post("/session", json={"name": "gus", "password": password})
        return answer.status_code

    assert [attempt("wrong") for _ in range(6)] == [401] * 5 + [429]
    assert attempt(PASSWORD) == 429
    lab.api.admin("set-password", "gus", input="another long password\n")
    assert attempt("another long password") == 200


def test_a_new_password_signs_other_browsers_out(lab):
    here, there = lab.person("pat"), lab.api.sign_in("pat")
    change = {"current": PASSWORD, "new": "another long password"}
    assert here.put("/session/password", json=change | {"new": "short"}).status_code == 422
    assert here.put("/session/password", json=change).status_code == 204
    assert (here.get("/jobs").status_code, there.get("/jobs").status_code) == (200, 401)


def test_behind_tls_the_cookie_is_secure(lab):
    credentials = {"name": "ann", "password": PASSWORD}
    answer = lab.api.connect().post(
        "/session", json=credentials, headers={"X-Forwarded-Proto": "https"}
    )
    assert re.match(r"__Host-survalid=.*; Secure", answer.headers["set-cookie"])


def test_schemathesis_finds_no_server_error(lab, tmp_path):
    fuzzer = lab.person("fuzz")
    example = fuzzer.post("/datasets/example").json()
    job = submit(fuzzer, example["specs"]["cutpoint"])
    result_of(fuzzer, job)
    # Real ids take it past the access checks. Deleting them comes last.
    (tmp_path / "schemathesis.toml").write_text(
        f'[parameters]\n"path.job_id" = "{job}"\n"path.dataset_id" = "{example["dataset"]["id"]}"\n'
        f'"path.project_id" = "{example["dataset"]["project"]}"\n'
    )
    cookie = "=".join(next(iter(fuzzer.cookies.items())))
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{lab.api.url}/openapi.json"),
        *("--checks=not_a_server_error", "--max-examples=15", "--seed=1", "--no-color"),
        *("--phases=examples,fuzzing", "--suppress-health-check=all", f"--header=Cookie: {cookie}"),
        *("--exclude-path-regex=/session$|/sso/", "--request-timeout=120"),
    ]
    for methods in ("--exclude-method=DELETE", "--include-method=DELETE"):
        done = subprocess.run([*command, methods], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-6000:]
    assert '"request failed"' not in lab.api.log.read_text()
    until(lambda: fuzzer.get(f"/jobs/{job}").status_code == 404)
