import gzip

import numpy as np
import pandas as pd
import pytest

from survalid.datasets.cohort import select
from survalid.datasets.frames import from_frames
from survalid.datasets.ref import DatasetRef
from survalid.errors import InputError

GEO = """!Series_title\t"A study"

!Sample_title\t"one"\t"two"\t"three"
!Sample_characteristics_ch1\t"grade: 2"\t"os (months): 20"\t"grade: 3"
!Sample_characteristics_ch1\t"os (months): 10"\t"status: alive"\t"os (months): 30; er: +"
!Sample_characteristics_ch1\t"status: dead"\t""\t"Status: dead"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
"1007_s_at"\t1.5\t2.5\tnull
"121_at"\t4\t5\t6
!series_matrix_table_end
"""
GCT_12 = "#1.2\n2\t2\nName\tDescription\tA 1\tB 2\nMYC\tna\t1.5\t2\nTP53\t7157\t3\t4\n"
GCT_13 = (
    "#1.3\n2\t2\t1\t2\nid\tentrez\tA 1\tB 2\ntime\tna\t10\t20\nstatus\tna\t1\t0\n"
    "MYC\t4609\t1.5\t2\nTP53\t7157\t3\t4\n"
)
PLINK = "FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_C\nF1 A 0 0 1 -9 0 NA\nF1 B 0 0 2 1 1 1\n"


def test_geo_characteristics_are_read_by_key_when_lines_shift(read):
    data = read(gzip.compress(GEO.encode()))
    assert data.clinical["grade"] == ["2", None, "3"]
    assert data.clinical["er"] == [None, None, "+"]
    cohort = select(data, DatasetRef())
    assert (cohort.time.tolist(), cohort.time_unit) == ([10, 20, 30], "month")
    assert cohort.event.tolist() == [True, False, True]
    np.testing.assert_array_equal(cohort.values, [[1.5, 2.5, np.nan], [4, 5, 6]])


def test_a_series_matrix_without_values_serves_as_the_clinical_table(read):
    bare = "".join(line for line in GEO.splitlines(True) if "_at" not in line)
    with pytest.raises(InputError, match="no expression rows"):
        read(bare)
    data = read("gene,three,one\nMYC,3.5,1.5\n", bare)
    assert data.clinical["os (months)"] == ["30", "10"]


@pytest.mark.parametrize("content", [GCT_12, GCT_13, GCT_13.replace("\t1\t2\nid", "\t1\t9\nid")])
def test_gct_annotations_are_neither_samples_nor_genes(read, content):
    data = read(content)
    assert (data.patients, data.features) == (["A 1", "B 2"], ["MYC", "TP53"])
    assert data.values.tolist() == [[1.5, 2], [3, 4]]
    assert data.clinical.get("time") == (None if content == GCT_12 else ["10", "20"])


@pytest.mark.parametrize("content", [GEO, GCT_12, GCT_13])
def test_a_format_that_states_its_end_notices_a_lost_line(read, content):
    with pytest.raises(InputError, match=r"cut short|promises 2 rows"):
        read("".join(content.splitlines(True)[:-1]))


def test_plink_calls_stay_int8(read):
    data = read(PLINK, "IID,time,status\nB,2,1\nA,1,0\n")
    cohort = select(data, DatasetRef())
    assert (cohort.features, cohort.genotypes) == (["rs1_A", "rs2_C"], True)
    assert (cohort.values.dtype, cohort.values.tolist()) == (np.int8, [[0, 1], [-1, 1]])
    np.testing.assert_array_equal(cohort.floats([1]), [[np.nan, 1]])
    assert data.clinical["PHENOTYPE"] == [None, "1"]


def test_genotypes_are_noticed_in_any_table_and_can_be_denied(read):
    table = "id,rs1,rs2\nA,0,2\nB,1,\n"
    assert read(table).genotypes
    assert not read(table, genotypes=False).genotypes
    with pytest.raises(InputError, match="0, 1, 2 or missing"):
        read(table.replace("A,0", "A,3"), genotypes=True)


def test_a_cbioportal_study_is_linked_through_its_samples(read):
    comments = "#Patient\tOther\tMore\n#About\tit\there\n#STRING\tSTRING\tSTRING\n#1\t1\t1\n"
    data = read(
        "Hugo_Symbol\tEntrez_Gene_Id\tT1\tT2\tT3\nMYC\t4609\t1.5\t2\t3\n\t99\t4\t5\t6\n",
        comments + "PATIENT_ID\tOS_STATUS\tOS_MONTHS\nB\t0:LIVING\t20\nA\t1:DECEASED\t10\n",
        comments + "PATIENT_ID\tSAMPLE_ID\tSAMPLE_TYPE\nA\tT1\tMetastasis\nB\tT2\tPrimary\n"
        "A\tT3\tPrimary\n",
    )
    cohort = select(data, DatasetRef())
    assert (cohort.patients, cohort.features) == (["T2", "T3"], ["MYC", "99"])
    assert (cohort.time.tolist(), cohort.event.tolist()) == ([20, 10], [False, True])


def test_frames_match_by_index_and_keep_their_types():
    genes = pd.DataFrame({"MYC": [0.1 + 0.2, None], "TP53": pd.array([3, 4], "Int64")}, ["a", "b"])
    clinical = pd.DataFrame(
        {"time": [2.0, 1.0], "event": [False, True], "centre": pd.Categorical([2, 1])}, ["b", "a"]
    )
    cohort = select(from_frames(genes, clinical), DatasetRef())
    np.testing.assert_array_equal(cohort.values, [[0.1 + 0.2, np.nan], [3, 4]])
    assert (cohort.time.tolist(), cohort.event.tolist()) == ([1, 2], [True, False])
    assert cohort.covariates(["centre"]).labels == ["centre=2"]
    with pytest.raises(InputError, match="never matched by their position"):
        from_frames(genes.reset_index(drop=True), clinical.reset_index(drop=True))
    with pytest.raises(InputError, match="'inf' is not a number"):
        from_frames(genes.fillna(np.inf))


def test_a_frame_with_genes_in_its_index_is_turned():
    data = from_frames(pd.DataFrame({"a": [1.5, 2], "b": [3, 4]}, ["MYC", "TP53"]))
    assert (data.patients, data.features, data.values[0, 1]) == (["a", "b"], ["MYC", "TP53"], 3)


def test_parquet_s_durations_are_days_and_its_bytes_are_text(read, base):
    typed = base.assign(time=pd.to_timedelta(base.time, "D"), id=base.id.str.encode("utf-8"))
    assert read(typed.to_parquet()).checksum == read(base).checksum


def test_a_frame_and_its_file_give_the_same_dataset(read, base):
    assert from_frames(base).checksum == read(base).checksum
    assert read(base.assign(marker=base.marker + 1e-9)).checksum != read(base).checksum
