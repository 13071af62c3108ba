"""Real downloads go from upload to a result as they are, and damaged ones leave nothing."""

import pytest

from tests.services import laptop, result_of, submit, upload

pytestmark = pytest.mark.services

GEO = {"features": "geo/GSE19161_series_matrix.txt.gz"}
STUDY = {
    "features": "cbioportal_brca_tcga/data_expression_median.txt",
    "clinical": "cbioportal_brca_tcga/data_clinical_patients.txt",
    "samples": "cbioportal_brca_tcga/data_clinical_samples.txt",
}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with laptop(tmp_path_factory.mktemp("laptop")) as server:
        yield server.client


@pytest.mark.parametrize(("files", "counts"), [(GEO, (61, 32, 658)), (STUDY, (524, 63, 6))])
def test_the_proposed_outcome_runs_as_it_stands(client, shared, files, counts):
    paths = {field: shared / "data/imports" / name for field, name in files.items()}
    dataset = {"id": upload(client, paths)}
    dataset |= client.post(f"/datasets/{dataset['id']}/summary", json={}).json()["outcome"][
        "choice"
    ]
    spec = {"kind": "cutpoint", "dataset": dataset, "markers": "all", "permutations": 999}
    result = result_of(client, submit(client, spec))
    assert (result["patients"], result["events"], len(result["markers"])) == counts


def test_a_download_that_was_cut_short_leaves_no_dataset(client, shared):
    content = (shared / "data/imports" / GEO["features"]).read_bytes()
    before = client.get("/datasets").json()
    answer = client.post("/datasets", files={"features": ("cut.txt.gz", content[:-5000])})
    assert "damaged or cut short" in answer.json()["detail"]
    assert client.get("/datasets").json() == before
