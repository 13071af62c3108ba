"""A table gives the same dataset however it was saved, or a message that names the cause."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from survalid.errors import InputError

ROWS = [
    ["patient_id", "os_days", "status", "centre", "ESR1", "MKI67"],
    ["007", "1200", "Dead", "Zürich Süd", "12.93", "-0.25"],
    ["008", "30", "Alive", "Lyon", "", "1e-05"],
    ["009", "4017", "Dead", "Lyon", "0.1", "1234.5"],
    ["010", "0", "Alive", "Zürich Süd", "7", "2.125"],
]
VALUES = [[12.93, np.nan, 0.1, 7], [-0.25, 1e-5, 1234.5, 2.125]]


def text(rows=ROWS, separator=",", cell=lambda cell: cell, end="\n"):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def workbook(sheets, corner=(0, 0)):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(corner[0] + i, corner[1], row)
    return file.getvalue()


def parquet():
    return pd.read_csv(io.StringIO(text()), dtype={"patient_id": str}).to_parquet()


def comma(cell):
    return cell.replace(".", ",")


def quote(cell):
    return f'"{cell}"'


TYPED = [
    ROWS[0],
    *([r[0], int(r[1]), r[2], r[3], float(r[4]) if r[4] else None, float(r[5])] for r in ROWS[1:]),
]
WAYS = {
    "csv": text(),
    "tsv": text(separator="\t"),
    "pipes": text(separator="|"),
    "spaces": text(separator="  ", cell=lambda c: quote(c) if " " in c else c or "NA"),
    "gzip": gzip.compress(text().encode()),
    "semicolons": text(separator=";"),
    "decimal commas": text(separator=";", cell=comma),
    "decimal commas and tabs": text(separator="\t", cell=comma),
    "decimal commas in quotes": text(cell=lambda cell: quote(comma(cell))),
    "thousands points": text(separator=";", cell=comma).replace("1200", "1.200"),
    "thousands commas": text().replace("1234.5", '"1,234.5"').replace("1200", '"1,200"'),
    "thousands spaces": text().replace("1200", "1\u00a0200"),
    "minus sign": text().replace("-0.25", "−0.25"),
    "byte-order mark": text().encode("utf-8-sig"),
    "Windows encoding": text().encode("cp1252"),
    "Excel's Unicode text": text(separator="\t", end="\r\n").encode("utf-16"),
    "Windows line ends": text(end="\r\n"),
    "Mac line ends": text(end="\r"),
    "no last line end": text().rstrip(),
    "title": "Breast study, final\n\n" + text(),
    "padded title": "Breast study,,,,,\nExported,2024,,,,\n,,,,,\n" + text(),
    "group headings": "Patient,Outcome,,Site,Genes,\n" + text(),
    "comments": "# made by a pipeline\n# version 2\n" + text(),
    "commented header": "#" + text(),
    "Excel's separator hint": "sep=;\n" + text(separator=";"),
    "units row": text([ROWS[0], ["", "days", "", "", "log2", "log2"], *ROWS[1:]]),
    "empty rows": "\n" + text(end="\n\n") + ",,,,,\n",
    "trailing columns": text(end=",,\n"),
    "trailing separator below the header": text(ROWS[:1]) + text(ROWS[1:], end=",\n"),
    "leading columns": text([["", "", *row] for row in ROWS]),
    "stray spaces": text(cell=lambda cell: f" {cell} "),
    "all quoted": text(cell=quote),
    "R row numbers": text([["", *ROWS[0]], *([str(i), *ROWS[i]] for i in range(1, 5))]),
    "saved three times by pandas": text(
        [["", "Unnamed: 0.1", "Unnamed: 0", *ROWS[0]]]
        + [[str(i), str(9 - i), str(i - 1), *ROWS[i]] for i in range(1, 5)]
    ),
    "R's short header": text([ROWS[0], *([str(i), *ROWS[i]] for i in range(1, 5))], "\t"),
    "totals": text() + "Total,5247,,,20.03,1236.4\n",
    "footnote": text() + "Source: our clinic,,,,,\n",
    "repeated header": text(ROWS[:3]) + text([ROWS[0], *ROWS[3:]]),
    "on its side": text(zip(*ROWS, strict=True)),
    "workbook": workbook({"Data": TYPED}),
    "workbook of text": workbook({"Data": [[comma(cell) for cell in row] for row in ROWS]}),
    "workbook with margins": workbook({"Data": [["Title"], [], *TYPED]}, corner=(2, 1)),
    "workbook with a cover": workbook({"About": [["Made by us"]], "Data": TYPED}),
    "parquet": parquet(),
    **{
        f"missing as {word}": text(cell=lambda cell, word=word: cell or word)
        for word in ("NA", "n/a", "#N/A", "NaN", "null", "None", ".", "-", "[Not Available]")
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_each_way_of_saving_gives_the_same_dataset(read, way):
    data = read(WAYS[way])
    assert data.patients == ["007", "008", "009", "010"]
    assert data.features == ["ESR1", "MKI67"]
    np.testing.assert_array_equal(data.values, VALUES)
    assert list(data.clinical.values())[-3:] == [
        ["1200", "30", "4017", "0"],
        ["Dead", "Alive", "Dead", "Alive"],
        ["Zürich Süd", "Lyon", "Lyon", "Zürich Süd"],
    ]


@pytest.mark.parametrize(
    "matrix",
    [
        "gene\tA\tB\nESR1\t1.5\t2\nMKI67\t3\t4\n",
        '"A" "B"\n"ESR1" 1.5 2\n"MKI67" 3 4\n',
        ",A,B\nESR1,1.5,2\nMKI67,3,4\n",
        ",gene,A,B\n1,ESR1,1.5,2\n2,MKI67,3,4\n",
        "B,A,symbol\n2,1.5,ESR1\n4,3,MKI67\n",
        "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\nESR1\t2099\t1.5\t2\nMKI67\t4288\t3\t4\n",
        "Geneid\tChr\tLength\tA\tB\tTotal\nESR1\t6\t900\t1.5\t2\t3.5\nMKI67\tX\t80\t3\t4\t7\n",
        "sample,ESR1,MKI67\nB,2,4\nA,1.5,3\n",
        "ESR1\tMKI67\na\t1.5\t3\nb\t2\t4\n",
    ],
)
def test_a_matrix_meets_its_clinical_table_in_either_orientation(read, matrix):
    data = read(matrix, "id,time,status\nB,20,0\nA,10,1\n")
    order = np.argsort(data.patients)
    assert data.features == ["ESR1", "MKI67"]
    assert data.values[:, order].tolist() == [[1.5, 2], [3, 4]]
    assert [data.clinical["time"][i] for i in order] == ["10", "20"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        (text(ROWS[:1]), "no rows of data"),
        (text([row[4:] for row in ROWS[3:]]), "holds values where the names"),
        (text()[:-12], "line 5, which starts with '010', has 4 cells"),
        (text().replace("Lyon,,", "Lyon, France,,"), "line 3, .* has 7 cells"),
        (text().replace("Lyon,,", '"Lyon,,'), "quotation mark on line 3"),
        (text().replace("12.93", "<0.1"), "'<0.1' on line 2 is not a number .'ESR1' of '007'"),
        (
            text().replace("12.93", "BDL").replace(",7,", ",BDL,").replace("Lyon,,", "Lyon,BDL,"),
            "'BDL' on line 2 is not a number",
        ),
        (text().replace("12.93", "-Inf"), "'-Inf' on line 2 is not a number"),
        (text().replace("12.93", "1_2"), "'1_2' on line 2 is not a number"),
        (text().replace("12.93", '"12,93"'), "'12,93' on line 2 has another decimal mark"),
        (text().replace("009", "007"), "more than once .first on lines 2 and 4.: '007'"),
        ("gene,A,B\nESR1,1.5,2\nMYC,3,x4\n", "'x4' on line 3 is not a number .'MYC' of 'B'"),
        ("A,B,\nESR1,1.5,2\nMYC,3,4\n", "one column too far left"),
        ("name,A,B\nfoo,1.5,2\nbar,3,4\n", "Set features_in"),
        ("id\ttime\tx\nA\t1,200\t3\nB\t30\t4\n", "'1,200' could hold a decimal mark"),
        (gzip.compress(text().encode())[:-9], "gzip file is damaged"),
        (workbook({"Data": TYPED})[:-40], "workbook is damaged"),
        (parquet()[:-9], "Parquet file is damaged"),
        (b"%PDF-1.7\n", "this is a PDF"),
    ],
    ids=lambda value: value[-30:] if isinstance(value, str) else "bytes",
)
def test_what_is_ambiguous_or_broken_is_refused_by_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_gene_with_no_plain_number_is_not_lost_in_silence(read):
    data = read("id,MYC,TP53\nP1,1.5,(2.5)\nP2,2.5,<0.1\n")
    assert data.features == ["MYC"]
    assert "beside their numbers: 'TP53'" in data.warnings[0]


def test_options_settle_what_is_ambiguous(read):
    square = "name,A,B\nfoo,1.5,2\nbar,3,4\n"
    assert read(square, features_in="rows").features == ["foo", "bar"]
    assert read(square, features_in="columns").features == ["A", "B"]
    grouped = "id\ttime\tx\nA\t1,200\t3\nB\t30\t4\n"
    assert read(grouped, decimal="point").clinical["time"] == ["1200", "30"]
    assert read(grouped, decimal="comma").clinical["time"] == ["1.2", "30"]
    polish = text().replace("Lyon", "Łódź").encode("cp1250")
    assert read(polish, encoding="cp1250").clinical["centre"][1] == "Łódź"
    assert np.isnan(read(text(), missing=[7, "x"]).values[0, 3])
    assert read(text(), clinical_columns="esr1").features == ["MKI67"]
    assert read("a,b,c,d,e,f\n" + text(), header_line=2).features == ["ESR1", "MKI67"]
    probes = "probe,symbol,A,B\n1_at,ESR1,1.5,2\n2_at,MYC,3,4\n"
    assert read(probes).features == ["1_at", "2_at"]
    assert read(probes, id_column="symbol").features == ["ESR1", "MYC"]


def test_thousands_of_unknown_names_are_taken_for_genes_unless_called_patients(read):
    rows = "".join(f"Q{i}x,1.5,2\n" for i in range(2000))
    assert "2,000 rows are taken to be the genes" in read("name,A,B\n" + rows).warnings[0]
    assert read("patient,A,B\n" + rows).features == ["A", "B"]


def test_sheets_are_chosen_by_name(read):
    genes = [["gene", "007", "009"], ["MYC", 1.5, 2.5], ["TP53", 3, 4]]
    book = workbook({"Patients": [row[:4] for row in TYPED], "Genes": genes})
    assert "'Genes'" in read(book).warnings[0]
    both = read(book, sheet="genes", clinical_sheet="Patients")
    assert (both.features, both.clinical["os_days"]) == (["MYC", "TP53"], ["1200", "4017"])
    with pytest.raises(InputError, match=r"no sheet 'Data'.*'Patients', 'Genes'"):
        read(book, sheet="Data")


def test_a_workbook_s_lines_are_its_own_row_numbers(read):
    assert read(WAYS["workbook with margins"]).lines == [6, 7, 8, 9]


def test_a_note_may_run_over_two_lines(read):
    data = read(text().replace("Lyon,,", '"Lyon,\nFrance",,'))
    assert (data.clinical["centre"][1], data.lines) == ("Lyon, France", [2, 3, 5, 6])


def test_a_wide_table_is_found_under_many_padded_notes(read):
    genes = [f"G{j}" for j in range(16_000)]
    lines = ["A note about this export" + "," * (len(genes) + 2)] * 40
    lines.append(",".join(["id", "os_days", "status", *genes]))
    lines += [f"P{i},{10 + i},{i % 2}" + f",{i}.5" * len(genes) for i in range(6)]
    data = read("\n".join(lines) + "\n")
    assert (data.features, data.patients) == (genes, [f"P{i}" for i in range(6)])
