"""The API as a script uses it, on a real `survalid serve` with no settings."""

import json
import stat

import httpx2
import pytest

from survalid.store.dataset_files import open_files
from tests.service.toy import SECRET, undisturbed
from tests.services import finished, result_of, submit, until, upload

TOY = {"kind": "toy", "seed": 5}


def events(response):
    return (json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:"))


@pytest.mark.parametrize("quick_rounds", [0, 1, 2])
def test_a_job_gives_the_numbers_of_a_run_without_the_service(server, quick_rounds):
    job = submit(server.client, TOY | {"quick_rounds": quick_rounds})
    assert result_of(server.client, job)["draws"] == undisturbed(TOY)


def test_a_job_without_a_seed_reports_the_one_that_it_used(server):
    job = finished(server.client, submit(server.client, {"kind": "toy"}))
    assert result_of(server.client, job["id"])["draws"] == undisturbed(job["spec"])


def test_the_link_becomes_a_cookie_and_its_token_stays_out_of_the_log(server):
    browser = server.connect()
    assert browser.get("/session").json()["user"] is None
    assert "set-cookie" not in browser.get(f"{server.url}/?token=wrong").headers
    answer = browser.get(server.link)
    assert (answer.status_code, answer.headers["location"]) == (303, "/")
    assert {"HttpOnly", "SameSite=strict"} <= set(answer.headers["set-cookie"].split("; "))
    assert server.token not in answer.headers["set-cookie"]
    assert browser.get("/jobs").status_code == 200
    stolen = dict(browser.cookies)
    browser.delete("/session")
    browser.cookies = stolen
    assert browser.get("/jobs").status_code == 401
    lines = [line for line in server.log.read_text().splitlines() if server.link not in line]
    assert all(server.token not in line and json.loads(line)["event"] for line in lines)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost:99999999"}, 400),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Authorization": "Bearer wrong"}, 401),
    ],
)
def test_requests_from_elsewhere_are_refused(server, headers, status):
    answer = server.client.post("/jobs", json=TOY, headers=headers)
    assert (answer.status_code, answer.json()["status"]) == (status, status)
    assert answer.headers["content-type"] == "application/problem+json"


def test_the_page_and_the_docs_load_nothing_from_elsewhere(server):
    for path in ("/", "/docs", "/docs/static/swagger-ui-bundle.js", "/healthz", "/readyz"):
        answer = server.connect().get(server.url + path)
        assert answer.status_code == 200
        assert answer.headers["content-security-policy"].startswith("default-src 'self'")
    assert "://" not in server.connect().get(f"{server.url}/docs").text


def test_the_data_folder_is_private_and_takes_one_server(server):
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    second = server.run("serve", "--port", 0)
    assert second.returncode == 2
    assert "already using" in second.stderr


def test_an_upload_is_kept_exactly_and_deleted_entirely(server, table):
    client = server.client
    dataset = upload(client, table)
    info = client.get(f"/datasets/{dataset}").json()
    assert (info["patients"], info["name"]) == (60, "cohort.csv")
    job = submit(client, TOY | {"dataset": {"id": dataset}})
    result_of(client, job)
    client.get(f"/datasets/{dataset}/summary")
    copy = open_files(server.data / "dataset-copies" / dataset)
    assert copy.values[copy.features.index("GENE1"), 0] == 7.93
    assert SECRET.encode() in (server.data / "survalid.db").read_bytes()

    assert client.delete(f"/datasets/{dataset}").status_code == 204
    assert client.get(f"/jobs/{job}").status_code == 404
    kept = [path for path in server.data.rglob("*") if path.is_file()]
    assert not [path for path in kept if SECRET.encode() in path.read_bytes()]
    project = info["project"]
    log = client.get(f"/projects/{project}/audit").json()["items"]
    assert {entry["action"] for entry in log if entry["target"] in (dataset, job)} == {
        "dataset.upload",
        "job.run",
        "download",
        "view",
        "job.delete",
        "dataset.delete",
    }


def test_features_are_searched_and_an_outcome_previewed(server, table):
    base = f"/datasets/{upload(server.client, table)}"
    assert server.client.get(f"{base}/features?q=gene1").json()["items"] == ["GENE1", "GENE10"]
    assert server.client.get(f"{base}/features?q=e10").json()["items"] == ["GENE10"]
    assert server.client.get(f"{base}/summary").json()["outcome"]["events"] == 45
    flipped = server.client.post(f"{base}/summary", json={"event_value": "0"})
    assert flipped.json()["outcome"]["events"] == 15
    assert server.client.post(f"{base}/summary", json={"tim": 1}).json()["errors"] == [
        {"field": "tim", "message": "unknown field"}
    ]


@pytest.mark.parametrize(
    ("files", "status", "cause"),
    [
        ({"features": ("../../empty.csv", b"")}, 422, "empty.csv"),
        ({"clinical": ("c.csv", b"a,b")}, 422, "named features"),
        ({"matrix": ("c.csv", b"a,b")}, 422, "matrix: unknown field"),
        ({"features": (None, b"/etc/hostname")}, 422, "must be a file"),
        ({"features": ("big.csv", bytes(100_001))}, 422, "SURVALID_MAX_FILE_BYTES"),
        ({"features": ("huge.csv", bytes(1_500_000))}, 413, "SURVALID_MAX_FILE_BYTES"),
    ],
)
def test_a_bad_upload_is_refused_by_its_cause_and_leaves_nothing(server, files, status, cause):
    answer = server.client.post("/datasets", files=files)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert str(server.data) not in answer.text
    assert not list((server.data / "uploads").iterdir())


@pytest.mark.parametrize(
    ("spec", "fields", "cause"),
    [
        ({"kind": "toy", "chunk": 1, "seed": -1}, ["seed", "chunk"], "unknown field"),
        ({"kind": "toy", "dataset": {"features": "/etc/hostname"}}, ["dataset.id"], "no files"),
        ({"kind": "toy", "dataset": {"id": "0"}}, ["dataset.id"], "no such dataset"),
        ({"kind": "toy", "seconds": 1e6}, [None], "fewer chunks"),
        ({"kind": "tea"}, ["kind"], "must be one of"),
        ([], [None], "JSON object"),
    ],
)
def test_a_bad_spec_is_refused_by_field_before_it_is_queued(server, spec, fields, cause):
    before = server.client.get("/jobs").json()["total"]
    answer = server.client.post("/jobs", json=spec)
    assert answer.status_code in (404, 422)
    assert cause in answer.json()["detail"]
    check = server.client.post("/jobs/check", json=spec).json()
    assert not check["ok"]
    assert [fault["field"] for fault in check["errors"]] == fields
    assert server.client.get("/jobs").json()["total"] == before


def test_a_dry_run_gives_the_cost_and_the_defaults(server):
    check = server.client.post("/jobs/check", json=TOY | {"seconds": 2}).json()
    assert (check["ok"], check["estimate"], check["spec"]["chunks"]) == (True, 16, 4)


def test_a_repeated_submission_makes_one_job(server):
    def post(spec):
        return server.client.post("/jobs", json=spec, headers={"Idempotency-Key": "order-1"})

    assert post({"kind": "toy"}).json()["id"] == post({"kind": "toy"}).json()["id"]
    assert "different request" in post(TOY).json()["detail"]


def test_jobs_are_found_by_name_and_by_reference(server):
    job = submit(server.client, TOY, name="100% Lung", reference="LIMS-7")
    submit(server.client, TOY, name="100 lungs", reference="LIMS-77")
    for query in ({"q": "0% lung"}, {"reference": "LIMS-7"}):
        found = server.client.get("/jobs", params=query).json()
        assert [each["id"] for each in found["items"]] == [job]
    assert server.client.patch(f"/jobs/{job}", json={"name": "Skin"}).json()["name"] == "Skin"


def test_progress_and_partial_results_stream_and_survive_a_reconnect(server, gate):
    client = server.client
    job = submit(client, TOY | {"gate": str(gate)})
    with client.stream("GET", f"/jobs/{job}/events") as stream:
        halfway = next(e for e in events(stream) if e["progress"] > 0.4 and e["result_revision"])
    assert (halfway["status"], halfway["stage"]) == ("running", "computing")
    assert client.get(f"/jobs/{job}/result").status_code == 409
    partial = client.get(f"/jobs/{job}/result?partial=true").json()["draws"]
    assert partial
    assert set(partial) < set(undisturbed(TOY))
    with client.stream("GET", f"/jobs/{job}/events") as stream:
        resumed = events(stream)
        assert next(resumed)["progress"] == pytest.approx(0.5)
        (gate / "open").touch()
        *_, last = resumed
    assert (last["status"], last["progress"]) == ("succeeded", 1)


def test_a_cancelled_job_runs_no_further_chunk(server, gate):
    client = server.client
    job = submit(client, TOY | {"gate": str(gate), "chunks": 10})
    until(lambda: len(list(gate.iterdir())) == 2)
    assert client.post(f"/jobs/{job}/cancel").json()["status"] == "cancelled"
    (gate / "open").touch()
    after = submit(client, TOY)
    result_of(client, after)
    assert len(list(gate.glob("*-*"))) == 2
    assert client.get(f"/jobs/{job}").json()["status"] == "cancelled"
    assert client.post(f"/jobs/{after}/cancel").status_code == 409


@pytest.mark.parametrize(("fault", "told"), [("raise", "3 attempts"), ("refuse", "Too few events")])
def test_a_failure_is_explained_without_quoting_data(server, fault, told):
    job = finished(server.client, submit(server.client, TOY | {"fault": fault}))
    assert job["status"] == "failed"
    assert told in job["error"]
    assert SECRET not in job["error"] + server.log.read_text()


def test_metrics_count_jobs_and_requests(server):
    result_of(server.client, submit(server.client, TOY))
    assert httpx2.get(f"{server.url}/metrics", trust_env=False).status_code == 401
    done = server.client.get("/jobs?status=succeeded").json()["total"]
    text = server.client.get(f"{server.url}/metrics").text
    assert f'survalid_jobs{{status="succeeded"}} {done}.0' in text
    assert 'survalid_request_seconds_count{route="submit_job",status="202"}' in text
