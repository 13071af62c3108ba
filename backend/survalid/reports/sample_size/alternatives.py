"""A plan's comparisons and what-ifs."""

from survalid.analyses.sample_size.result import Point, SampleSizeResult, Scenario
from survalid.reports.design import patients_range
from survalid.reports.parts import Column, field, figure, table
from survalid.reports.sample_size.methods import per
from survalid.reports.view import Figure, Table
from survalid.reports.words import count, decimal, percent, ratio, series, setting, whole

_TITLES = {
    "analysis": "Other schemes and models",
    "correlation": "With and without the pilot's correlation",
    "effects": "If the effects differ",
    "schedule": "Other accrual and follow-up",
}
_MOST_CURVES = 14


def _groups(result: SampleSizeResult) -> dict[str, list[Scenario]]:
    groups = {key: [s for s in result.scenarios if s.group == key] for key in _TITLES}
    return {key: plans for key, plans in groups.items() if plans}


def notes(result: SampleSizeResult) -> list[str]:
    """The best analysis, what other assumptions would give, and the smallest detectable effect."""
    spec, found = result.spec, []
    searched = spec.target_power is not None

    def outcome(plan: Scenario) -> str:
        if searched:
            return f"more than {spec.max_n:,}" if plan.n is None else whole(plan.n)
        return percent(plan.curve[-1].power.estimate)

    for key, plans in _groups(result).items():
        if key == "analysis":
            found += [
                f"Of the analyses compared, {plan.label} "
                f"{'needs the fewest patients' if searched else 'has the most power'} "
                f"({outcome(plan)})."
                for plan in plans
                if plan.label == result.best
            ][:1]
        elif all(plan.curve for plan in plans):
            what = "Patients needed" if searched else f"Power at {plans[0].curve[-1].n:,} patients"
            listed = "; ".join(f"{outcome(plan)} with {plan.label}" for plan in plans[:6])
            found.append(f"{what}: {listed}{'; and more' * (len(plans) > 6)}.")
    if smallest := result.detectable:
        goal = f"{count(smallest.n, 'patient')} give {setting(smallest.target_power)} power"
        ratios = [f"{ratio(value)} for {name}" for name, value in smallest.hazard_ratios.items()]
        found.append(
            f"Not even at five times the planned log hazard ratios do {goal}."
            if smallest.scale is None
            else f"{goal} for {decimal(smallest.scale.estimate)} times the planned log hazard "
            f"ratios. The hazard ratios per {per(spec)} are then {series(ratios)}."
        )
    return found


def figures(result: SampleSizeResult) -> list[Figure]:
    """A figure for each thing that was varied."""
    target = result.spec.target_power
    made = [
        figure(
            key,
            _TITLES[key],
            "The thick line is the main plan."
            + " Each label ends with the patients needed." * (target is not None)
            + f" These are the first {_MOST_CURVES} of the table." * (len(plans) > _MOST_CURVES),
            "power:scenarios",
            plans[:_MOST_CURVES],
            target,
        )
        for key, plans in _groups(result).items()
    ]
    if (smallest := result.detectable) and smallest.curve:
        title = f"The smallest effect that {count(smallest.n, 'patient')} can validate"
        caption = "Every log hazard ratio is multiplied by the same factor."
        made.append(figure("detectable", title, caption, "power:detectable", smallest))
    return made


def tables(result: SampleSizeResult) -> list[Table]:
    """For each thing that was varied, the patients needed or the power at each size."""
    made, max_n = [], result.spec.max_n
    needed: list[Column[Scenario]] = [
        field("Plan", "label"),
        Column("Patients", lambda s: s.n, whole),
        Column("Simulation error", lambda s: s.n_range and patients_range(s.n_range, max_n), str),
        Column("Events", lambda s: s.at_n and s.at_n.events, whole),
        Column("Concordance", lambda s: s.at_n and s.at_n.c_index, decimal),
        Column(
            "Out of reach: power at most",
            lambda s: s.curve[-1].power.estimate if s.n is None and s.curve else None,
            percent,
        ),
    ]
    powers: list[Column[tuple[Scenario, Point]]] = [
        Column("Plan", lambda pair: pair[0].label),
        Column("Patients", lambda pair: pair[1].n, whole),
        Column("Power", lambda pair: pair[1].power, percent, interval=True),
        Column("Events", lambda pair: pair[1].events, whole),
        Column("True features chosen", lambda pair: pair[1].true_selected, decimal),
        Column("Concordance", lambda pair: pair[1].c_index, decimal),
    ]
    for key, plans in _groups(result).items():
        if result.spec.target_power is None:
            pairs = [(plan, point) for plan in plans for point in plan.curve]
            made.append(table(key, _TITLES[key], "Power at each size.", pairs, powers))
        else:
            main = next((row for row, plan in enumerate(plans) if plan.planned), None)
            caption = "The patients needed for the target power. The main plan is marked."
            made.append(table(key, _TITLES[key], caption, plans, needed, highlight=main))
    return made
