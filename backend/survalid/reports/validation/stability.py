"""Whether other patients would have given other genes."""

from survalid.analyses.validation.result import ClassCount, Frequency, ValidationResult
from survalid.reports.parts import SHOWN_ROWS, Column, field, figure, table
from survalid.reports.view import Fact, Figure, Table
from survalid.reports.words import count, decimal, percent, sentences, series, span, whole

_MOST_FOLD_COLUMNS = 10


def facts(result: ValidationResult) -> list[Fact]:
    """The stability index, never without what noise would give."""
    index, null = result.stability.index, result.stability.null
    if index is None or null is None:
        return []
    note = f"noise gives {decimal(null.estimate)}"
    return [Fact(label="Stability of the genes", value=decimal(index), note=note)]


def notes(result: ValidationResult) -> list[str]:
    """The halves, the index, and the user's own list."""
    stability, found = result.stability, []
    if (halves := stability.halves) and halves.size:
        found.append(
            f"Would other patients give other genes? Signatures from two separate halves held "
            f"{halves.size:.1f} genes on average and shared {halves.shared:.1f}, over "
            f"{count(halves.splits, 'split')}."
            + f" In {percent(halves.none_shared)} they shared none."
            * bool(halves.none_shared)
        )
    if stability.index is not None and stability.null:
        found.append(
            f"The folds' agreement on genes is {decimal(stability.index)}, where 1 is complete. "
            f"Their training sets overlap, so noise would give {span(stability.null, decimal)}."
        )
    if overlap := stability.overlap:
        found.append(
            sentences(
                f"Of your list's {count(overlap.measured, 'measured gene')}, the final signature "
                f"holds {series(overlap.final) or 'none'}; chance would give "
                f"{decimal(overlap.chance)}.",
                bool(overlap.absent) and f"The data lack {series(overlap.absent)}.",
            )
        )
    return found


def figures(result: ValidationResult) -> list[Figure]:
    """The gene-by-fold map."""
    genes = [row for row in result.stability.frequencies if row.folds]
    if not genes or len(result.folds) < 2:
        return []
    caption = sentences(
        "A cell is filled where the model learnt without that fold chose the gene. Bold genes are "
        "in the final signature.",
        len(genes) > SHOWN_ROWS and f"These are the {SHOWN_ROWS} most chosen of {len(genes):,}.",
    )
    shown, folds = genes[:SHOWN_ROWS], len(result.folds)
    return [figure("genes", "Genes by fold", caption, "stability:gene_map", shown, folds)]


def tables(result: ValidationResult) -> list[Table]:
    """Selection frequencies, and the user's list and classes in each fold."""
    stability, made = result.stability, []
    if stability.frequencies:
        columns = [
            field("Feature", "feature"),
            field("Chosen in training sets", "share", percent),
            field("In the final signature", "final"),
            Column("Folds", _fold_numbers, shown=False),
        ]
        caption = "Every gene that any training set chose."
        made.append(
            table("genes", "Selection frequencies", caption, stability.frequencies, columns)
        )
    if overlap := stability.overlap:
        lines = [
            ("Final", overlap.final),
            *((f"Fold {k}", g) for k, g in enumerate(overlap.folds, 1)),
        ]
        listed: list[Column[tuple[str, list[str]]]] = [
            Column("Signature", lambda line: line[0]),
            Column("From your list", lambda line: len(line[1]), whole),
            Column("Which", lambda line: "; ".join(line[1])),
        ]
        caption = "The genes of your list in each signature."
        made.append(table("overlap", "Overlap with your list", caption, lines, listed))
    if stability.classes:
        folds = len(stability.classes[0].folds)

        def in_fold(k: int) -> Column[ClassCount]:
            shown = folds <= _MOST_FOLD_COLUMNS
            return Column(f"Fold {k + 1}", lambda row: row.folds[k], whole, shown=shown)

        counts = [
            field("Class", "name"),
            field("Final", "final", whole),
            *map(in_fold, range(folds)),
        ]
        caption = "How many genes of each class each signature holds."
        made.append(table("classes", "Functional classes", caption, stability.classes, counts))
    return made


def _fold_numbers(row: Frequency) -> str:
    return "; ".join(str(fold + 1) for fold in row.folds)


def methods(result: ValidationResult) -> str:
    """How stability was measured."""
    stability = result.stability
    return sentences(
        stability.index is not None
        and "The stability of the chosen features across folds was measured by a chance-corrected "
        "index (Nogueira et al., 2018)"
        + ", and compared with its permutation distribution" * bool(stability.null)
        + ".",
        stability.halves
        and f"Signatures were also built on disjoint halves of the patients in "
        f"{count(stability.halves.splits, 'random split')}, and their overlap was counted.",
    )
