import pytest

from survalid.datasets.cohort import select
from survalid.datasets.ref import DatasetRef
from survalid.errors import InputError


def matrix(*samples):
    values = ",".join(f"{i}.5" for i in range(len(samples)))
    return f"gene,{','.join(samples)}\nMYC,{values}\n"


def test_the_report_says_who_was_dropped_and_why(read):
    data = read(matrix("A", "B", "C"), "id,time,status\nC,3,1\nD,4,1\nA,1,0\n")
    assert (data.patients, data.clinical["time"]) == (["A", "C"], ["1", "3"])
    report = data.matching
    assert (report.samples, report.clinical_rows, report.matched) == (3, 3, 2)
    assert {d.reason: d.identifiers for d in report.dropped} == {
        "no row in clinical": ["B"],
        "in clinical, but with no sample to use": ["D"],
    }


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("patient", ["TCGA.AA.0001", "tcga-aa-0001", "TCGA_AA_0001_01"])
def test_each_tcga_patient_gets_one_primary_tumour(read, patient, order):
    samples = ["TCGA-AA-0001-11A", "TCGA-AA-0001-01B", "TCGA-AA-0001-01A-11R-A00Z-07"][::order]
    data = read(matrix(*samples), f"id,time,status\n{patient},5,1\nTCGA-AA-0001-11,6,0\n")
    assert (data.patients, data.clinical["time"]) == (["TCGA-AA-0001-01A-11R-A00Z-07"], ["5"])
    reasons = {d.identifiers[0]: d.reason for d in data.matching.dropped}
    assert "normal tissue" in reasons["TCGA-AA-0001-11A"]
    assert "further sample" in reasons["TCGA-AA-0001-01B"]


def test_a_pilot_too_has_one_tumour_for_each_patient(read):
    samples = matrix("TCGA-AA-0001-01A", "TCGA-AA-0001-11A", "TCGA-AA-0002-06A")
    assert select(read(samples), DatasetRef(), "ignored").patients == ["TCGA-AA-0001-01A"]
    wider = read(samples, sample_types=["01", 6])
    assert len(select(wider, DatasetRef(), "ignored").patients) == 2


def test_identifiers_match_as_r_and_excel_rewrite_them(read):
    data = read(matrix("X1.a", "7", "GSM5.CEL.gz"), "id,time\ngsm5,3\n007,2\n1-A,1\n")
    assert data.clinical["time"] == ["1", "2", "3"]
    assert "3 identifiers matched" in data.warnings[0]


def test_identifiers_that_differ_only_in_punctuation_stay_apart(read):
    data = read(matrix("A-1", "A.1", "B_1"), "id,time\nA.1,2\nB-1,3\nB.1,4\n")
    assert (data.patients, data.clinical["time"]) == (["A.1"], ["2"])


def test_rows_are_never_matched_by_position(read):
    with pytest.raises(InputError, match="never matched by their position"):
        read(",MYC\n1,1.5\n2,2.5\n", ",time,status\n1,5,1\n2,6,0\n")
    with pytest.raises(InputError, match=r"none of its identifiers \('C', 'D'\)"):
        read(matrix("A", "B"), "id,time,status\nC,5,1\nD,6,0\n")


@pytest.mark.parametrize("name", ["Unnamed: 0", "X", "index"])
def test_row_numbers_of_an_earlier_save_neither_pair_rows_nor_are_features(read, name):
    features = f",{name},sample,MYC\n0,7,A,1.5\n1,3,B,2.5\n"
    data = read(features, f",{name},patient,time\n0,7,B,2\n1,3,A,1\n")
    assert (data.patients, data.clinical["time"], data.features) == (
        ["A", "B"],
        ["1", "2"],
        ["MYC"],
    )


@pytest.mark.parametrize("first", [7, 3])
def test_old_row_numbers_do_not_outrank_identifiers(read, first):
    data = read(f",sample,MYC\n{first},A,1.5\n3,B,2.5\n", f",patient,time\n{first},B,2\n3,A,1\n")
    assert (data.patients, data.clinical["time"]) == (["A", "B"], ["1", "2"])


def test_two_records_of_one_patient_must_agree(read):
    assert read(matrix("A"), "id,time\nA,5\nA,5\n").clinical["time"] == ["5"]
    with pytest.raises(InputError, match=r"'A' has two rows \(lines 2 and 3\).*'time'"):
        read(matrix("A"), "id,time\nA,5\nA,6\n")


def test_two_columns_that_pair_rows_differently_are_asked_about(read):
    files = matrix("11", "12"), "array_id,lab_id,time\n11,12,5\n12,11,6\n"
    with pytest.raises(InputError, match="pairs other rows"):
        read(*files)
    assert read(*files, clinical_id_column="lab_id").clinical["time"] == ["6", "5"]


def test_samples_of_one_patient_are_counted_once(read):
    table = "sample_id,patient_id,time,status,x\nS2,A,5,1,1.5\nS1,A,5,1,2.5\nS3,B,6,0,3.5\n"
    assert select(read(table), DatasetRef()).patients == ["S1", "S3"]
    clashing = read(table.replace("S2,A,5", "S2,A,9"))
    with pytest.raises(InputError, match="differ in outcome"):
        select(clashing, DatasetRef())
    assert len(select(clashing, DatasetRef(patient_column="sample_id")).patients) == 3
