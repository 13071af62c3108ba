"""Any table reads back as it was written, and any damage gives a dataset or a clear error."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from survalid.datasets.dataset import Dataset
from survalid.datasets.spelling import number_texts
from survalid.datasets.summary import summarise
from survalid.errors import InputError

SEEDED = settings(
    phases=[Phase.generate],
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
NAMES = st.text("AB01é,;'\"/.-", max_size=6).map("Q{} x".format) | st.text("012").map("Z{}".format)
FORMS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["text", "text", "text", "gzip", "xlsx", "parquet"]),
        "separator": st.sampled_from(",;\t "),
        "decimal": st.sampled_from(".,"),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "end": st.sampled_from(["\n", "\r\n", "\r"]),
        "missing": st.sampled_from(["NA", "#N/A", "NaN", "."]),
        "title": st.booleans(),
        "short_header": st.booleans(),
    }
)


def save(frame, kind, separator, decimal, encoding, end, missing, title, short_header):
    if kind == "parquet":
        return frame.to_parquet()
    header = [*[""] * (not short_header), *frame.columns]
    if kind == "xlsx":
        file = io.BytesIO()
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 1, frame.columns)
            for i, row in enumerate(frame.astype(object).where(frame.notna(), None).itertuples()):
                sheet.write_row(i + 1, 0, row)
        return file.getvalue()
    out = io.StringIO(f"Results{end}{end}" * title, newline="")
    out.seek(0, io.SEEK_END)
    writer = csv.writer(out, delimiter=separator, lineterminator=end)
    writer.writerow(frame.columns if separator == " " else header)
    for name, *values in frame.itertuples():
        cells = [missing if np.isnan(v) else repr(v).replace(".", decimal) for v in values]
        writer.writerow([name, *cells])
    content = out.getvalue().encode(encoding)
    return gzip.compress(content, mtime=0) if kind == "gzip" else content


@settings(SEEDED, max_examples=150)
@given(st.data(), FORMS, st.booleans())
def test_any_table_reads_back_the_same(read, data, form, genes_in_rows):
    genes, patients = (
        data.draw(st.lists(NAMES, min_size=2, max_size=6, unique=True)) for _ in "gp"
    )
    numbers = st.floats(-1e300, 1e300) | st.integers(-9, 9999).map(float) | st.just(np.nan)
    size = len(genes) * len(patients) - 2
    # Fixed ends: one shows the decimal mark, the other that the last row is no footnote.
    values = [0.25, *data.draw(st.lists(numbers, min_size=size, max_size=size)), 7.0]
    if form["kind"] == "xlsx":  # which keeps 16 digits
        values = [float(f"{value:.15g}") for value in values]
    frame = pd.DataFrame(np.reshape(values, (len(genes), -1)), genes, patients)
    content = save(frame if genes_in_rows else frame.T, **form)
    found = read(content, features_in="rows" if genes_in_rows else "columns")
    assert (found.features, found.patients) == (genes, patients)
    np.testing.assert_array_equal(found.values, frame.to_numpy())


def test_a_column_is_spelled_as_python_spells_each_number():
    rng = np.random.default_rng(1)
    numbers = np.outer(rng.normal(size=40), 10.0 ** np.arange(-20, 21)).ravel()
    numbers = np.r_[numbers, numbers.round(), numbers.round(3), 10.0 ** np.arange(-20, 21)]
    assert number_texts(numbers) == [repr(x + 0.0).removesuffix(".0") for x in numbers.tolist()]
    assert number_texts(np.array([np.nan, -0.0, 0.5], np.float32)) == [None, "0", "0.5"]


@pytest.mark.parametrize(("separator", "mark"), ["\t.", ",.", " .", ";,"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_every_number_is_what_python_s_float_makes_of_it(read, separator, mark, quote):
    rng = np.random.default_rng(1)
    numbers = rng.normal(size=18_000) * 10.0 ** rng.integers(-3, 7, 18_000)
    cells = [f"{x:.{rng.integers(12)}f}" for x in numbers]
    cells += ["NA", "-0", "+5", "5.", "-.5", "007", "1e-7", "-999", "0.1234567890123456789"] * 2000
    cells = rng.permutation(cells).reshape(900, 40)
    expected = np.where(np.isin(cells, ["NA", "-999"]), "nan", cells).astype(float)
    genes = [f"é{i}" for i in range(900)]
    genes[700] = f"a{quote and separator}b"
    lines = [["gene", *(f"P{i}" for i in range(40))]]
    lines += [[quote + gene + quote, *row] for gene, row in zip(genes, cells, strict=True)]

    def saved():
        return "".join(separator.join(line).replace(".", mark) + "\n" for line in lines)

    data = read(saved(), missing=[-999])
    assert data.features == genes
    assert data.values.tobytes() == expected.tobytes()
    for damage, cause in (["1x"], "'1x' on line 502 is not a number"), ([], "line 502.* 40 cells"):
        lines[501][3:4] = damage
        with pytest.raises(InputError, match=cause):
            read(saved())


def intact_files():
    table = "id,os_days,status,dx_date,MYC,TP53\n" + "".join(
        f'"P{i}",{10 * i},{i % 2},2020-01-0{i},{i}.5,-{i}\n' for i in range(1, 7)
    )
    frame, workbook = pd.read_csv(io.StringIO(table)), io.BytesIO()
    frame.to_excel(workbook, engine="xlsxwriter")
    return {
        "csv": table.encode(),
        "utf-16": table.encode("utf-16"),
        "gzip": gzip.compress(table.encode(), mtime=0),
        "xlsx": workbook.getvalue(),
        "parquet": frame.to_parquet(),
        "matrix": b"gene;P1;P2;P3\nMYC;1,5;2;3\nTP53;4;5;6\n",
        "gct": b"#1.3\n2\t2\t1\t1\nid\tx\tP1\tP2\ntime\tna\t1\t2\nA\ta\t1.5\t2\nB\tb\t3\t4\n",
        "plink": b"FID IID PAT MAT SEX PHENOTYPE rs1_A\nF P1 0 0 1 1 2\nF P2 0 0 1 1 NA\n",
        "geo": b'!Series_title\tx\n!Sample_characteristics_ch1\t"time: 1"\t"status: 1"\n'
        b"!series_matrix_table_begin\nID_REF\tP1\tP2\nA\t1.5\t2\n!series_matrix_table_end\n",
    }


FILES = intact_files()
ROUNDS = 120


def damage(content, rng):
    for _ in range(rng.integers(1, 4)):
        at = rng.integers(len(content) + 1)
        junk = rng.choice([rng.bytes(1).hex(), *(bytes([c]).hex() for c in b'\n\t",; #0'), ""])
        content = (
            content[:at] + bytes.fromhex(junk) + content[at + rng.choice([0, 1, 1, 9, 9999]) :]
        )
    return content


@pytest.mark.parametrize("kind", FILES)
def test_damaged_bytes_give_a_whole_dataset_or_a_clear_error(read, kind):
    rng, refused = np.random.default_rng(6), 0
    for round_ in range(ROUNDS):
        broken = damage(FILES[kind], rng)
        files = [[broken], [broken, FILES["csv"]], [FILES["matrix"], broken]][round_ % 3]
        try:
            data = read(*files)
        except InputError:
            refused += 1
            continue
        assert data.values.shape == (len(data.features), len(data.patients))
        assert all(len(cells) == len(data.patients) for cells in data.clinical.values())
        summarise(Dataset.from_json(data.to_json(), data.values)).model_dump_json()
    assert refused > 0
