import io
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from fontTools.ttLib import TTFont
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.font_manager import findfont, fontManager
from matplotlib.text import Text
from PIL import Image

import survalid
from survalid.reports.figures import survival
from survalid.reports.figures.fonts import CJK_FAMILIES
from survalid.reports.render import drawing, house_style, image
from survalid.survival.kaplan_meier import kaplan_meier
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


def test_a_curve_steps_at_each_event_and_marks_each_censoring():
    time, event = np.array([1.0, 2, 3, 4, 5]), np.array([True, False, True, False, False])
    with house_style():
        line, marks = survival.kaplan_meier([kaplan_meier(time, event)], None, "").axes[0].lines
    assert line.get_xdata().tolist() == [0, 1, 1, 3, 3, 5, 5]
    assert line.get_ydata() == pytest.approx([1, 1, 0.8, 0.8, 8 / 15, 8 / 15, 8 / 15])
    middles = np.nanmean(marks.get_xydata().reshape(-1, 3, 2), axis=1)
    assert middles == pytest.approx(np.array([[2, 0.8], [4, 8 / 15], [5, 8 / 15]]))


def test_chinese_is_written_in_a_font_that_the_system_has(tmp_path, monkeypatch):
    # matplotlib's own font, renamed and taught two characters, stands in for the system's.
    font = TTFont(findfont("DejaVu Sans"))
    for name, text in ((1, "NanumGothic"), (6, "StandIn"), (16, "NanumGothic")):
        font["name"].removeNames(nameID=name)
        font["name"].setName(text, name, 3, 1, 0x409)
    for table in font["cmap"].tables:
        table.cmap |= dict.fromkeys(map(ord, "基因"), "A") if table.isUnicode() else {}
    font.save(tmp_path / "font.ttf")
    others = [each for each in fontManager.ttflist if each.name not in CJK_FAMILIES]
    monkeypatch.setattr(fontManager, "ttflist", others)
    fontManager.addfont(tmp_path / "font.ttf")
    pdf = image(view("hostile markers").figure("markers"), "pdf")
    assert b"StandIn" in pdf
    assert b"LastResort" not in pdf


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
    png = Image.open(io.BytesIO(image(figure, "png")))
    assert (png.mode, round(png.info["dpi"][0]), png.getpixel((0, 0))) == ("RGB", 300, (255,) * 3)
    assert png.width >= 1700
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
