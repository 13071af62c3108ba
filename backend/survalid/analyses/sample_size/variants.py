"""The variants of a plan that a spec asks for: the main one, comparisons and what-ifs."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Literal, TypeVar

from survalid.analyses.pipeline_spec import ModelSpec, ValidationScheme
from survalid.analyses.sample_size.spec import SampleSizeSpec

Group = Literal["analysis", "correlation", "effects", "schedule"]
T = TypeVar("T")


@dataclass(frozen=True)
class Variant:
    """Everything in which two variants may differ."""

    model: ModelSpec
    validation: ValidationScheme
    accrual: str
    follow_up: str
    effect_scale: float = 1.0
    independent: bool = False


@dataclass(frozen=True)
class Listed:
    """A row of the result's `scenarios`, by its place among the variants."""

    group: Group
    label: str
    variant: int


def list_variants(spec: SampleSizeSpec) -> tuple[list[Variant], list[Listed]]:
    """(distinct variants with the main one first, the rows that show them)."""
    main = Variant(spec.model, spec.validation, spec.accrual, spec.follow_up)
    compare, what_if = spec.compare, spec.what_if
    top = spec.model.model_dump(include={"screen", "cut"}) if spec.model.method == "top" else {}
    tops = [ModelSpec(**top, top=m) for m in compare.top]
    models = _distinct([spec.model, *compare.models, *tops])
    schemes = _distinct([spec.validation, *compare.validations])

    def analysis(model: ModelSpec, scheme: ValidationScheme) -> str:
        parts = [_label(model, models), _label(scheme, schemes)]
        return ", ".join(part for part in parts if part)

    groups: dict[Group, list[tuple[str, Variant]]] = {
        "analysis": [
            (analysis(model, scheme), replace(main, model=model, validation=scheme))
            for model, scheme in product(models, schemes)
        ],
        "correlation": [
            ("correlated features", main),
            *[("independent features", replace(main, independent=True))] * compare.independent,
        ],
        "effects": [
            (f"{100 * scale:g}% of the effects", replace(main, effect_scale=scale))
            for scale in sorted({1.0, *(what_if.effect_scales or [])})
        ],
        "schedule": [
            (f"{accrual} of accrual, then {more}", replace(main, accrual=accrual, follow_up=more))
            for accrual in _distinct([spec.accrual, *what_if.accrual])
            for more in _distinct([spec.follow_up, *what_if.follow_up])
        ],
    }
    shown = [(group, *row) for group, rows in groups.items() if len(rows) > 1 for row in rows]
    variants = _distinct([main, *(variant for _, _, variant in shown)])
    return variants, [Listed(group, label, variants.index(each)) for group, label, each in shown]


def _label(
    item: ModelSpec | ValidationScheme, among: list[ModelSpec] | list[ValidationScheme]
) -> str:
    """Its name, with whatever settings tell it from others of that name."""
    if len(among) == 1:
        return ""
    namesakes = [other for other in among if other.label() == item.label()]
    differing = [
        f"{name} {value}"
        for name, value in item
        if any(getattr(other, name) != value for other in namesakes)
    ]
    return item.label() + (f" ({', '.join(differing)})" if differing else "")


def _distinct(items: list[T]) -> list[T]:
    # Models compare which fields were given as well as their values, so their text is compared.
    return list({repr(item): item for item in items}.values())
