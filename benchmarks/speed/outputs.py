"""Figures, reports and exports."""

import io
import sys
import tempfile
from functools import partial
from pathlib import Path

import matplotlib
from lifelines import KaplanMeierFitter
from lifelines.plotting import add_at_risk_counts
from matplotlib.figure import Figure

import survalid
from benchmarks.pages import table
from benchmarks.speed._jobs import FIXED, MARKER, PLAN, SCORE, SIGNATURE, Shell, cohort
from benchmarks.timing import against, once, rscript, seconds, show
from survalid.reports.export import to_csv, to_xlsx
from survalid.reports.html import to_html
from survalid.reports.render import DPI, IMAGE_FORMATS, image

PEER = Path(__file__).with_suffix(".R")
# Text as text in SVG, and TrueType in PDF, as in Survalid's figures.
SAME_FILES = {"svg.fonttype": "none", "pdf.fonttype": 42}


def beside(ours, theirs):
    return f"{show(theirs)}: {against(theirs / ours, 2)}"


@matplotlib.rc_context(SAME_FILES)
def by_matplotlib(form, fits=()):
    """lifelines' plot of `fits`; with none, empty axes."""
    figure = Figure(figsize=(5.8, 4.8))
    axes = figure.subplots()
    for fit in fits:
        fit.plot_survival_function(ax=axes, show_censors=True)
    if fits:
        add_at_risk_counts(*fits, ax=axes, fig=figure, rows_to_show=["At risk"])
    figure.savefig(io.BytesIO(), format=form, dpi=DPI)


def curves(shell):
    floors = {form: seconds(partial(by_matplotlib, form), 9) for form in IMAGE_FORMATS}
    rows = []
    for patients in (200, 5000, 50_000):
        frame = cohort(patients, 10)
        figure = survalid.view(survalid.run(FIXED, frame)).figure("survival")
        groups = frame.groupby(frame.G1 > 0)
        fits = [KaplanMeierFitter().fit(group.os_months, group.status) for _, group in groups]
        for form in IMAGE_FORMATS:
            ours = seconds(partial(image, figure, form), 9)
            lifelines = seconds(partial(by_matplotlib, form, fits), 5)
            (r,) = rscript(PEER, form, shell.data((patients, 10)))
            times = [show(ours), show(floors[form]), beside(ours, lifelines), beside(ours, r)]
            rows.append([f"{patients:,}", form.upper(), *times])
    return table(["Patients", "Format", "Survalid", "Empty axes", "lifelines", "R survival"], rows)


def loading_matplotlib(shell):
    without, with_it = (
        seconds(partial(shell.run, sys.executable, "-c", f"import {module}"))
        for module in ("numpy", "matplotlib.figure")
    )
    return show(with_it - without)


def report_of(result):
    return to_html(survalid.view(result))


def reports(scans):
    results = {
        "A plan": survalid.run(PLAN, cohort(60, 200)),
        "One marker": survalid.run(MARKER, cohort(200, 200)),
        "A validation": survalid.run(SIGNATURE, cohort(200, 200)),
        "Scores of 5,000 patients": survalid.run(SCORE, cohort(5000, 10)),
        **{f"A scan of {len(scan.markers):,} markers": scan for scan in scans},
    }
    rows = [
        [name, len(survalid.view(result).figures), show(seconds(partial(report_of, result)))]
        for name, result in results.items()
    ]
    return table(["HTML report", "Figures", "Time"], rows)


def exports(scans, shell):
    rows = []
    for scan in scans:
        view, frame = survalid.view(scan), survalid.table(scan)
        path, size = shell.folder / "scan.csv", f"{len(frame):,} × {frame.shape[1]}"
        gathering = show(seconds(view.table().export))
        ours = seconds(partial(to_csv, view.table()))
        pandas = seconds(partial(frame.to_csv, path, index=False))
        (r,) = rscript(PEER, "csv", path)
        rows.append([size, "CSV", show(ours), gathering, beside(ours, pandas), beside(ours, r)])
        ours = seconds(partial(to_xlsx, view))
        pandas = once(partial(frame.to_excel, io.BytesIO(), index=False, engine="xlsxwriter"))
        rows.append([size, "xlsx", show(ours), gathering, beside(ours, pandas), ""])
    header = ["Rows × columns", "Format", "Survalid", "Gathering", "pandas", "R's write.csv"]
    return table(header, rows)


def section():
    spec = {"kind": "cutpoint", "permutations": 999}
    scans = [survalid.run(spec, cohort(100, markers)) for markers in (2000, 20_000)]
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        return f"""
## Figures, reports and exports

A Kaplan-Meier figure of two groups is drawn from finished estimates, with 95% limits, censoring
marks and numbers at risk. PDF embeds its fonts, and PNG is at {DPI} dots an inch. Survalid draws
with matplotlib, so "empty axes", which is matplotlib saving a figure with nothing plotted, shows
what the library costs before any curve. R draws in C, with lines for the limits where the others
shade bands.

{curves(shell)}

A command that writes a figure or a report first spends {loading_matplotlib(shell)} loading
matplotlib. A report's time is mostly that of its figures, and no peer writes one.

{reports(scans)}

The peers export a scan's table from a finished data frame. Survalid's time includes gathering the
columns from the result's rows, which is also timed alone. pandas writes xlsx with XlsxWriter, the
faster of its engines. R writes 15 digits, and Survalid every digit.

{exports(scans, shell)}
"""
