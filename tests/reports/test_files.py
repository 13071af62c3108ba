import base64
import csv
import io
import json
import math
from html.parser import HTMLParser

import numpy as np
import openpyxl

import survalid
from survalid.reports import export
from survalid.reports.export import to_csv, to_xlsx
from survalid.reports.html import to_html
from survalid.reports.parts import Column, table
from survalid.reports.render import image
from tests.reports.results import HOSTILE, result, view


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


def test_exports_hold_every_row_at_full_precision():
    rows, shown = result("cohort scan").markers, view("cohort scan")
    assert (len(shown.table("markers").rows), shown.table("markers").total_rows) == (25, len(rows))
    exact = [(row.marker, row.cut, row.p, row.hr.adjusted.low) for row in rows]
    labels = ["Marker", "Cut", "p", "Adjusted HR, 95% CI low"]
    lines = read_csv(to_csv(shown.table("markers")))
    assert [(r["Marker"], *(float(r[label]) for label in labels[1:])) for r in lines] == exact
    frame = survalid.table(shown, "markers")
    assert list(frame[labels].itertuples(index=False, name=None)) == exact
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx(shown)))
    assert book.sheetnames == ["pooled", "markers", "About"]
    header, *cells = book["markers"].values
    assert [line[header.index("Cut")] for line in cells] == [row.cut for row in rows]


def test_names_are_never_formulas():
    shown = view("hostile markers")
    names = [row["Marker"] for row in read_csv(to_csv(shown.table("markers")))]
    assert names == ["'=1+1", *HOSTILE[1:]]
    book = openpyxl.load_workbook(io.BytesIO(to_xlsx(shown)))
    assert [cell.value for cell in book["markers"]["A"][1:]] == HOSTILE
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


def test_csv_guards_text_and_leaves_negative_numbers():
    values = ["+a", "-a", "@a", " =a", "\ta", "a,b\n", '"a" b', "a\rb", -1.5]
    guarded = ["'+a", "'-a", "'@a", "' =a", "'\ta", "a,b\n", '"a" b', "a\rb", "-1.5"]
    assert [row["v"] for row in read_csv(to_csv(one_column(values)))] == guarded


def one_column(values):
    return table("t", "T", "", values, [Column("v", lambda value: value)])


def sheet_cells(values):
    content = to_xlsx(view("marker").model_copy(update={"tables": [one_column(values)]}))
    return [cell.value for cell in openpyxl.load_workbook(io.BytesIO(content))["t"]["A"][1:]]


def test_numbers_come_back_to_the_last_bit():
    rng = np.random.default_rng(1)
    values = (rng.standard_normal(1201) * 10.0 ** rng.integers(-300, 300, 1201)).tolist()
    assert [float(cell) for cell in sheet_cells(values)] == values
    values += [math.inf, -math.inf]
    assert [float(row["v"]) for row in read_csv(to_csv(one_column(values)))] == values


def test_a_sheet_keeps_any_text_and_spells_out_what_excel_has_no_number_for():
    texts = ["<r>&</r>", "{=1}", "0012", "2-Sep", "2024-01-02", "TRUE", " a ", "http://a.b"]
    assert sheet_cells([*texts, math.inf, math.nan, True]) == [*texts, "inf", "nan", True]


def test_a_sheet_says_where_it_is_cut_short(monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 2)
    long, _, last = sheet_cells(["x" * 40_000, 2, 3, 4])
    assert len(long) == 32_767
    assert long.endswith("x… (the rest is in this table's CSV file)")
    assert last == "2 more rows are in this table's CSV file."


def test_the_workbook_says_how_to_repeat_the_run():
    shown = view("marker")
    about = dict(openpyxl.load_workbook(io.BytesIO(to_xlsx(shown, "estimates")))["About"].values)
    assert about["Methods"] == shown.methods
    assert json.loads(about["spec.json"]) == shown.provenance.spec


def test_the_report_is_self_contained_and_complete():
    shown = view("marker")
    page = Page(to_html(shown))
    assert all(link.startswith("data:") for link in page.links)
    figures = [base64.b64decode(link.partition(",")[2]) for link in page.links[1:]]
    assert figures == [image(figure, "svg") for figure in shown.figures]
    source = shown.provenance
    wanted = [shown.headline, shown.methods, *shown.references, source.checksum, source.command]
    assert set(wanted) <= set(page.text)
    assert json.loads(next(text for text in page.text if text.startswith("{"))) == source.spec


def test_names_stay_text_in_the_report():
    page = Page(to_html(view("hostile signature"), name="<script>alert(1)</script>"))
    assert "script" not in page.tags
    assert {"<script>alert(1)</script>", *HOSTILE} <= set(page.text)


def test_a_validation_report_names_no_patient_but_its_workbook_does():
    shown = view("signature").model_copy(update={"figures": []})
    assert "P001" not in to_html(shown)
    assert openpyxl.load_workbook(io.BytesIO(to_xlsx(shown)))["scores"]["A2"].value == "P001"


def test_a_name_cannot_command_the_terminal():
    shown = view("marker").model_copy(update={"headline": "a\x1b[2Jb."})
    assert survalid.summary(shown).startswith("a [2Jb.")
