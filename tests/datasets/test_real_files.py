"""Real cohorts and exports open with the counts that their sources give."""

import pytest

from survalid.datasets.cohort import select
from survalid.datasets.files import read_files
from survalid.datasets.ref import FILE_FIELDS, DatasetRef
from survalid.datasets.summary import summarise
from survalid.errors import InputError
from survalid.limits import Limits

CBIO = "imports/cbioportal_brca_tcga/data_"
STUDY = [f"{CBIO}{n}.txt" for n in ("expression_median", "clinical_patients", "clinical_samples")]
CDR = "imports/tcga_cdr/TCGA-CDR-SupplementalTableS1.xlsx"
XENA, PRAD = "imports/xena/XENA_classification.csv", "imports/xena/denseDataOnlyDownload.tsv"
SEQC_GEO = "imports/geo/GSE49711_series_matrix.txt.gz"


def pair(folder, matrix="expression"):
    return [f"{folder}/{matrix}.tsv.gz", f"{folder}/clinical.csv"]


@pytest.fixture
def open_files(shared):
    def open_files(files):
        paths = [str(shared / "data" / file) for file in files]
        return read_files(DatasetRef(**dict(zip(FILE_FIELDS, paths, strict=False))), Limits())

    return open_files


@pytest.mark.parametrize(
    ("files", "fields", "patients", "features", "events"),
    [
        (pair("beer2002"), {}, 86, 7129, 24),
        (pair("seqc_neuroblastoma"), {"time": "efs_days"}, 498, 2040, 183),
        (["seqc_neuroblastoma/stage4s_e2f.csv"], {}, 48, 3, 12),
        (pair("scanb_gse96058"), {}, 400, 10_000, 48),
        (pair("rosenwald2002"), {}, 240, 7399, 138),
        (pair("lenz2008_chop"), {}, 181, 3833, 105),
        (pair("lenz2008_rchop"), {}, 233, 3833, 60),
        (pair("nki_vandevijver"), {}, 181, 4919, 49),
        (pair("multicohort_breast"), {}, 1186, 7, 363),
        (pair("multicohort_ovarian"), {"time": "rfs_days"}, 912, 128, 544),
        (pair("gse2034"), {}, 286, 7, 107),
        (pair("gse2034", "expression_966x121"), {}, 121, 966, 41),
        (["classics/dlbcl.csv"], {"event_value": 1}, 42, 1, 22),
        (["classics/hohnloser.csv"], {"event_value": 1}, 94, 1, 28),
        (["classics/myeloma.csv"], {}, 256, 6, 70),
        (["classics/gbsg2.csv"], {"event_value": 1}, 686, 2, 299),  # and six clinical columns
        (["classics/nki70.csv"], {}, 144, 70, 48),
        (["imports/geo/GSE19161_series_matrix.txt.gz"], {}, 61, 658, 32),
        (STUDY, {}, 526, 6, 63),
        (STUDY[:2], {}, 526, 6, 63),
        (STUDY[1:2], {}, 841, 0, 87),
        (["imports/cbioportal_target_nbl/data_clinical_patient.txt"], {}, 1076, 0, 397),
        ([XENA], {}, 1093, 0, 151),
        ([PRAD], {}, 568, 33, None),
        ([PRAD, CDR], {}, 498, 33, 10),
        (["imports/gct/all_aml_test.gct"], {}, 35, 7129, None),
        (["imports/gct/modzs_n25x50.gct"], {}, 25, 50, None),
        (["imports/plink/plink.raw"], {}, 1267, 5, None),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_counts(open_files, files, fields, patients, features, events):
    summary = summarise(open_files(files), DatasetRef(**fields))
    assert (summary.patients, summary.features) == (patients, features)
    assert summary.outcome.events == events


def test_the_tcga_clinical_data_resource(open_files):
    data = open_files([CDR])
    assert (len(data.patients), data.clinical["OS"].count("1")) == (11_160, 3622)
    choice = summarise(data).outcome.choice
    assert choice == {"time": "OS.time", "time_unit": "day", "event": "OS", "event_value": "1"}


def test_another_source_s_clinical_table_matches_by_barcode(open_files):
    assert open_files([STUDY[0], XENA]).matching.matched == 525


def test_plink_missing_calls(open_files):
    assert (open_files(["imports/plink/plink.raw"]).values == -1).sum() == 1661


def test_stage_4s(open_files):
    ref = DatasetRef(time="efs_days", filters={"inss_stage": "4S"})
    cohort = select(open_files(pair("seqc_neuroblastoma")), ref)
    assert (len(cohort.patients), cohort.event.sum()) == (53, 13)


def test_an_rna_seq_series_matrix_is_only_a_clinical_table(open_files):
    with pytest.raises(InputError, match="no expression rows"):
        open_files([SEQC_GEO])
    assert len(open_files([pair("seqc_neuroblastoma")[0], SEQC_GEO]).patients) == 498
