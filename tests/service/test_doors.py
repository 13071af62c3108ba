"""One spec and seed give the same numbers at every door, on any number of workers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import survalid
from benchmarks import cohorts
from benchmarks.plans import BEER
from survalid.datasets import example
from tests.services import laptop, result_of, submit, upload

pytestmark = pytest.mark.services

PLAN = BEER | {"kind": "sample_size", "seed": 1}


def numbers(result):
    """A result without the one thing that differs between doors: where its data came from."""
    data = result if isinstance(result, dict) else result.model_dump(mode="json")
    return data | {"spec": data["spec"] | {"dataset": None}}


@pytest.mark.usefixtures("shared")
def test_the_plan_for_the_beer_pilot(tmp_path, cluster):
    files = {"features": cohorts.files("beer2002")["features"]}
    (tmp_path / "spec.json").write_text(json.dumps(PLAN | {"dataset": files}))

    def through(client):
        spec = PLAN | {"dataset": {"id": upload(client, files)}}
        return result_of(client, submit(client, spec))

    cluster.worker()
    cluster.worker()
    with laptop(tmp_path / "laptop", concurrency=1) as server, ThreadPoolExecutor() as pool:
        served = pool.map(through, [server.client, cluster.api().client])
        command = pool.submit(server.run, "run", tmp_path / "spec.json", "--json", "--workers", 1)
        expected = numbers(survalid.run(PLAN | {"dataset": files}, workers=2))
        assert expected["n"] > 0
        for result in (*served, json.loads(command.result().stdout)):
            assert numbers(result) == expected


def test_each_example_gives_pythons_result_and_every_download(tmp_path, cluster):
    client = cluster.api().client
    cluster.worker(concurrency=2)
    files = example.write(tmp_path).model_dump(
        exclude_defaults=True, include={"features", "clinical"}
    )
    where = {"id": upload(client, files)}

    def check(spec):
        job = submit(client, spec)
        local = spec
        if "dataset" in spec:
            local = spec | {"dataset": spec["dataset"] | files | {"id": None}}
        assert numbers(result_of(client, job)) == numbers(survalid.run(local))
        view = client.get(f"/jobs/{job}/view").raise_for_status().json()
        starts = {"report": b"<!doctype html", "workbook": b"PK"}
        for figure in view["figures"][:1]:
            starts |= {
                f"figures/{figure['key']}.pdf": b"%PDF",
                f"figures/{figure['key']}.png": b"\x89PNG",
            }
        starts |= {f"tables/{table['key']}.xlsx": b"PK" for table in view["tables"]}
        for path, start in starts.items():
            assert client.get(f"/jobs/{job}/{path}").content.lower().startswith(start.lower()), path
        return f"/jobs/{job}"

    specs = example.specs(where)
    signature = client.get(check(specs["validation"]) + "/signature").json()
    check(
        {
            "kind": "scoring",
            "seed": 1,
            "signature": signature,
            "dataset": specs["validation"]["dataset"],
        }
    )

    scan = check(specs["cutpoint"] | {"markers": "all", "permutations": 200})
    rows = client.get(f"{scan}/result").json()["markers"]
    page = client.get(f"{scan}/markers?sort=hr&descending=true&limit=5&offset=1").json()
    by_ratio = sorted(rows, key=lambda row: -row["hr"]["adjusted"]["estimate"])
    assert [rows[row["row"]] for row in page["items"]] == by_ratio[1:6]
    found = client.get(f"{scan}/markers/table?q=gene0123").json()
    assert (found["total"], found["table"]["rows"][0][0]) == (1, "GENE0123")
    assert "GENE0123" in client.get(f"{scan}/markers/{found['rows'][0]}/view").json()["headline"]
    assert client.get(f"{scan}/markers/{len(rows)}/view").status_code == 404
    assert b"<svg" in client.get(f"/datasets/{where['id']}/outcome.svg").content
