import io
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

import survalid
from survalid.reports.render import drawing, house_style, image
from tests.reports.results import HOSTILE, NAMES, result, view


def words(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def drawn_text(figure, monkeypatch):
    """(text, box) of everything written on a figure."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            found[id(text)] = text.get_text(), text.get_window_extent(renderer)

    with monkeypatch.context() as patch, house_style():
        patch.setattr(Text, "draw", record)
        FigureCanvasAgg(figure).draw()
    return list(found.values())


@pytest.mark.parametrize("name", NAMES)
def test_no_text_is_clipped_or_written_over_other_text(name, monkeypatch):
    # Numbered figures repeat for each row, so the first few rows stand for the rest.
    for each in view(name).figures[:7]:
        figure = drawing(each)
        texts = drawn_text(figure, monkeypatch)
        assert len(texts) > 3
        for text, box in texts:
            assert figure.bbox.padded(1).contains(*box.min), (each.key, text)
            assert figure.bbox.padded(1).contains(*box.max), (each.key, text)
        for (a, first), (b, second) in combinations(texts, 2):
            assert not first.padded(-1).overlaps(second.padded(-1)), (each.key, a, b)


@pytest.mark.parametrize(
    ("name", "key"), [("hostile markers", "markers"), ("hostile signature", "genes")]
)
def test_names_stay_text(name, key):
    assert set(HOSTILE[:5]) <= set(words(image(view(name).figure(key), "svg")))


def test_curves_show_the_cut_and_the_numbers_at_risk():
    done = result("marker")
    written = words(image(view("marker").figure("survival"), "svg"))
    assert f"Low (≤ {done.markers[0].cut})" in written
    assert "Time (months)" in written
    for curve in done.details[0].curves:
        assert " ".join(map(str, curve.at_risk)) in " ".join(written)


def test_the_power_curve_plots_every_simulated_size():
    plan = result("search")
    lines = survalid.figure(plan).axes[0].lines
    plotted = {tuple(point) for line in lines for point in line.get_xydata()}
    assert {(point.n, point.power.estimate) for point in plan.curve} <= plotted
    assert (plan.n, 0.8) in plotted


def test_a_plan_that_has_only_begun_can_be_drawn():
    begun = result("search").model_copy(update={"n": None, "at_n": None, "curve": [], "fitted": []})
    assert "Power" in words(image(survalid.view(begun).figure(), "svg"))


def test_formats_are_fit_for_a_journal():
    figure = view("marker").figure()
    pdf = image(figure, "pdf")
    assert pdf.startswith(b"%PDF")
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf
    assert Image.open(io.BytesIO(image(figure, "png"))).width >= 1700
    with pytest.raises(survalid.InputError, match="svg, pdf, png"):
        image(figure, "gif")


def test_threads_and_the_callers_own_style_change_nothing():
    figures = view("marker").figures
    alone = [image(figure, "svg") for figure in figures]
    with (
        matplotlib.rc_context({"font.size": 30, "axes.linewidth": 9}),
        ThreadPoolExecutor(4) as pool,
    ):
        assert list(pool.map(image, figures, ["svg"] * len(figures))) == alone
        assert matplotlib.rcParams["font.size"] == 30
