"""Figures, reports and exports."""

import io
import tempfile
from functools import partial

from lifelines import KaplanMeierFitter
from lifelines.plotting import add_at_risk_counts
from matplotlib.figure import Figure

import survalid
from benchmarks.pages import table
from benchmarks.speed._jobs import (
    FIXED,
    MARKER,
    PEER,
    PLAN,
    SIGNATURE,
    Shell,
    cohort,
)
from benchmarks.timing import against, rscript, seconds, show
from survalid.reports.export import to_csv, to_xlsx
from survalid.reports.html import to_html
from survalid.reports.render import image


def curves_by_lifelines(fits, form):
    figure = Figure(figsize=(5.8, 4.8))
    axes = figure.subplots()
    for fit in fits:
        fit.plot_survival_function(ax=axes, show_censors=True)
    add_at_risk_counts(*fits, ax=axes, fig=figure, rows_to_show=["At risk"])
    figure.savefig(io.BytesIO(), format=form, dpi=300)


def report_of(result):
    return to_html(survalid.view(result))


def outputs(shell):
    rows = []

    def row(what, work, peer=None, r=None, repeats=3):
        ours = seconds(work, repeats)
        peers = [peer and seconds(peer, repeats), r and rscript(PEER, *r)[0]]
        cells = [f"{show(each)}: {against(each / ours, 2)}" if each else "" for each in peers]
        rows.append([what, show(ours), *cells])

    for patients, forms in ((200, ("svg", "pdf", "png")), (5000, ("svg",))):
        frame = cohort(patients, 10)
        curves = survalid.view(survalid.run(FIXED, frame)).figure("survival")
        parts = frame.groupby(frame.G1 > 0)
        fits = [KaplanMeierFitter().fit(part.os_months, part.status) for _, part in parts]
        for form in forms:
            row(
                f"Kaplan-Meier, {patients:,} patients, {form.upper()}",
                partial(image, curves, form),
                partial(curves_by_lifelines, fits, form),
                (form, shell.data((patients, 10))),
            )
    plan = survalid.view(survalid.run(PLAN, cohort(60, 200)))
    row("Power curve, SVG", lambda: image(plan.figure(), "svg"))
    for what, spec in (("one marker", MARKER), ("a validation", SIGNATURE)):
        done = survalid.run(spec, cohort(200, 200))
        row(f"HTML report of {what}", partial(report_of, done))
    for markers in (2000, 20_000):
        scan = survalid.run({"kind": "cutpoint", "permutations": 999}, cohort(100, markers))
        view, repeats = survalid.view(scan), 3 if markers < 5000 else 1
        of = f"a scan of {markers:,} markers"
        row(f"HTML report of {of}", partial(report_of, scan), repeats=repeats)
        row(f"CSV of {of}", partial(to_csv, view.table()), repeats=repeats)
        row(f"xlsx of {of}", partial(to_xlsx, view), repeats=repeats)
    return table(["Output", "Survalid", "lifelines", "R survival"], rows)


def section():
    with tempfile.TemporaryDirectory() as folder:
        shell = Shell(folder)
        return f"""
## Figures, reports and exports

Figures are drawn from finished estimates, with bands, censoring marks and numbers at risk. PNG is
at 300 dots an inch.

{outputs(shell)}
"""
