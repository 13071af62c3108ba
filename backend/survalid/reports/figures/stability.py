"""Which genes each fold chose."""

from collections.abc import Sequence

from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from survalid.analyses.validation.result import Frequency
from survalid.reports.figures.canvas import BLUE, INK, PALE, WIDTH, canvas, name, widest
from survalid.reports.words import percent

_MOST_CELLS = 40
"""With more folds, the gaps between cells would show as stripes."""


def gene_map(genes: Sequence[Frequency], folds: int) -> Figure:
    """A row for each gene and a column for each fold; the final signature's genes are bold."""
    labels = [name(gene.feature, 1.9) for gene in genes]
    left, right = widest(labels, bold=True) + 0.2, 0.7
    height = 0.2 * max(len(genes), 3)
    figure, axes = canvas(height, left=left, right=right, top=0.3)
    cells = [
        [
            (first + 0.54, y - 0.42),
            (last + 1.46, y - 0.42),
            (last + 1.46, y + 0.42),
            (first + 0.54, y + 0.42),
        ]
        for y, gene in enumerate(genes)
        for first, last in _runs(gene.folds, join=folds > _MOST_CELLS)
    ]
    axes.hlines(range(len(genes)), 0.5, folds + 0.5, color=PALE, linewidth=0.5, zorder=0)
    axes.add_collection(PolyCollection(cells, facecolors=BLUE, linewidths=0, snap=False))
    room, place = WIDTH - left - right, axes.get_yaxis_transform()
    end = 1 + (right - 0.1) / room
    for y, (gene, label) in enumerate(zip(genes, labels, strict=True)):
        weight = "bold" if gene.final else "normal"
        axes.text(-0.08 / room, y, label, transform=place, ha="right", va="center", weight=weight)
        axes.text(end, y, percent(gene.share), transform=place, ha="right", va="center", color=INK)
    axes.text(end, 1 + 0.06 / height, "Chosen", transform=axes.transAxes, ha="right")
    axes.set(xlim=(0.5, folds + 0.5), ylim=(len(genes) - 0.4, -0.6), yticks=[])
    axes.set_xlabel("Fold left out")
    axes.xaxis.set_major_locator(MaxNLocator(11, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    axes.spines["left"].set_visible(False)
    return figure


def _runs(folds: list[int], *, join: bool) -> list[tuple[int, int]]:
    """(first, last) of each fold alone or, with `join`, of each run of neighbours."""
    runs: list[tuple[int, int]] = []
    for fold in sorted(folds):
        first = runs.pop()[0] if join and runs and runs[-1][1] == fold - 1 else fold
        runs.append((first, fold))
    return runs
