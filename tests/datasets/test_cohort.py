import numpy as np
import pytest

from survalid.datasets import example
from survalid.datasets.cohort import select
from survalid.datasets.dataset import Dataset
from survalid.datasets.files import read_files
from survalid.datasets.ref import DatasetRef
from survalid.datasets.summary import summarise
from survalid.errors import InputError
from survalid.limits import Limits


def genes(*names):
    return "gene,P1,P2\n" + "".join(f"{name},{i}.5,9\n" for i, name in enumerate(names))


def test_gene_names_are_opaque_text(read):
    names = ["A1BG-AS1", "A1BG.AS1", "7SK", "NA", "1007_s_at", "007", "=1+1", "<b>x</b>"]
    names += ["EFS", "TTR", "MOS", "OS9", "ID1", "TIMELESS", "survivin"]
    assert read(genes(*names)).features == names
    row = ",".join(["1.5"] * len(names))
    assert read(f"id,{','.join(names)}\nP1,{row}\nP2,{row}\n").features == names


def test_genes_that_became_dates_are_listed_and_stay_apart(read):
    data = read(genes("2-Sep", "1-Mar", "1-Mar"))
    assert data.features == ["2-Sep", "1-Mar [1]", "1-Mar [2]"]
    assert data.values[:, 0].tolist() == [0.5, 1.5, 2.5]
    assert "'2-Sep', '1-Mar', '1-Mar'" in data.warnings[0]
    with pytest.raises(InputError, match=r"Did you mean '1-Mar \[1\]', '1-Mar \[2\]'"):
        select(data, DatasetRef(), "ignored", markers=["1-Mar"])


def test_a_blank_cell_stays_missing_for_that_gene_only(read, base):
    cohort = select(read(base.assign(other=base.marker.where(base.time != 3))), DatasetRef())
    assert np.isnan(cohort.values).sum(axis=1).tolist() == [0, 1]


def test_outcomes_and_identifiers_never_leak_into_the_features(read, base):
    others = ["rfs_days", "PFI.time", "PFI", "EFS", "time2", "os5y", "DaysToRelapse", "ttdeath"]
    others += ["stime", "brain_relapse", "lab_id", "RowNames", "age", "tumor_size"]
    table = base.assign(**dict.fromkeys(others, base.time + 100))
    data = read(table.to_csv())
    ref = DatasetRef(time="time", event="status")
    assert select(data, ref).features == ["marker"]
    named = select(data, ref, markers=["Age", "marker"])
    assert (named.features, named.values[:, 0].tolist()) == (["age", "marker"], [101, 17])


def test_a_first_column_that_counts_rows_can_still_be_a_marker(read, base):
    data = read(base.rename(columns={"id": "x"}).assign(x=base.time))
    assert data.features == ["marker"]
    assert select(data, DatasetRef(), markers=["x"]).values[0, -1] == 40


def test_columns_that_a_job_uses_are_no_features(read, base):
    table = base.rename(columns={"time": "T", "status": "D"}).assign(wbc=1.5, arm2=3)
    ref = DatasetRef(time="T", event="D", filters={"arm2": 3})
    cohort = select(read(table), ref, columns=["wbc"])
    assert (cohort.features, cohort.event.sum()) == (["marker"], 30)
    assert cohort.values.tolist() == [base.marker.tolist()]


def test_a_gene_is_not_taken_for_the_clinical_column_of_its_name(read):
    data = read(genes("ESR1"), "id,time,status,age,ESR1\nP1,5,1,60,1\nP2,6,0,70,0\n")
    cohort = select(data, DatasetRef(), markers=["ESR1", "age"])
    assert cohort.values.tolist() == [[0.5, 9], [60, 70]]


def test_filters_match_whole_values(read, base):
    data = read(base.assign(stage=np.resize(["4", "4S", "1", "4s", "NA"], 40), er=[1, 0] * 20))

    def count(**filters):
        return len(select(data, DatasetRef(filters=filters)).patients)

    assert (count(stage="4S"), count(stage=4), count(stage=["4", "1"])) == (16, 8, 16)
    assert count(stage="4S", er=1.0) == 8
    with pytest.raises(InputError, match="No patient has 'IV' in 'stage', which holds '1', '4'"):
        count(stage="IV")


def test_covariates_are_numbers_or_terms_against_the_commonest_level(read, base):
    table = base.assign(age=base.time + 30, grade=np.resize(["II", "I", "ii", "III", ""], 40))
    names = ["age", "grade", "centre"]
    data = read(table.assign(centre=[1, 2] * 20))
    cohort = select(data, DatasetRef(categorical=["centre"]), columns=names)
    design = cohort.covariates(names)
    assert (len(cohort.patients), cohort.column("grade")[:3]) == (32, ["II", "I", "II"])
    assert design.labels == ["age", "grade=I", "grade=III", "centre=2"]
    assert design.values[:, :4].tolist() == [
        [31, 32, 33, 34],
        [0, 1, 0, 0],
        [0, 0, 0, 1],
        [0, 1, 0, 1],
    ]
    other = select(data, DatasetRef(filters={"grade": "I"}))
    assert other.covariates(names, design.levels).values[:, 0].tolist() == [32, 1, 0, 1]
    with pytest.raises(InputError, match="the model knows only"):
        other.covariates(["grade"], {"grade": ["II", "III"]})


def test_a_word_among_ages_does_not_make_them_categories(read, base):
    cohort = select(read(base.assign(age=base.time.replace(40, ">89"))), DatasetRef())
    with pytest.raises(InputError, match="'>89' for patient 'P40'"):
        cohort.covariates(["age"])


def test_a_pilot_needs_no_outcome(read, base):
    pilot = read(base[["id", "marker"]])
    assert not select(pilot, DatasetRef(), "optional").has_outcome
    assert select(read(base), DatasetRef(), "optional").event.sum() == 30
    assert not select(read(base.assign(status=7)), DatasetRef(), "optional").has_outcome
    with pytest.raises(InputError, match="No outcome was recognised"):
        select(pilot, DatasetRef())


def test_counts_are_noticed_and_log2_sets_zeros_to_a_tenth(read, base):
    data = read(base.assign(marker=np.resize([0, 1, 8, 1024], 40)))
    assert summarise(data).untransformed
    assert not summarise(read(base)).untransformed
    cohort = select(data, DatasetRef(log2=True))
    assert cohort.values[0, :4] == pytest.approx([-3.321928, 0, 3, 10])
    assert (cohort.untransformed, data.values[0, 3]) == (False, 1024)
    with pytest.raises(InputError, match="'marker' has negative values"):
        select(read(base.assign(marker=-base.marker)), DatasetRef(log2=True))


def test_a_stored_dataset_comes_back_whole_and_is_not_copied(read, base, tmp_path):
    data = read(base[["id", "marker"]], base.iloc[1:, :3], missing=["x"])
    np.save(tmp_path / "values.npy", data.values)
    mapped = np.load(tmp_path / "values.npy", mmap_mode="r")
    again = Dataset.from_json(data.to_json(), mapped)
    assert vars(again) | {"values": None} == vars(data) | {"values": None}
    assert np.shares_memory(select(again, DatasetRef(missing=["x"])).values, mapped)
    with pytest.raises(InputError, match="decimal acts when files are read"):
        select(again, DatasetRef(decimal="comma"))


def test_the_example_is_the_same_from_its_files(tmp_path):
    data = read_files(example.write(tmp_path), Limits())
    assert data.values.tolist() == example.dataset().values.tolist()
    assert data.warnings == []
    for spec in example.specs({}).values():
        assert select(data, DatasetRef(**spec["dataset"])).event.sum() > 100
