"""Which statuses are events. Whole labels are matched, and nothing is coded on a guess."""

import re
from collections.abc import Sequence

import numpy as np

from survalid.datasets import names
from survalid.datasets.cells import to_numbers
from survalid.datasets.columns import level_key
from survalid.datasets.ref import DatasetRef
from survalid.datasets.wording import listed, quoted, refusal

MOST_STATUSES = 12
_FLAGS = {
    **dict.fromkeys(["1", "true", "t", "yes", "y"], True),
    **dict.fromkeys(["0", "false", "f", "no", "n"], False),
}
_DEATH = {"dead", "deceased", "died", "death"}
_RELAPSE = {"relapse", "relapsed", "recurrence", "recurred", "progression", "progressed"}
_RELAPSE |= {"recurred/progressed"}
_NO_EVENT = {"alive", "living", "censored", "censor", "no event", "event-free", "event free"}
_NO_EVENT |= {"diseasefree", "disease free", "disease-free", "no relapse", "no recurrence"}
_NO_EVENT |= {"no progression", "progressionfree"}


def meaning(label: str) -> bool | None:
    """Whether a label is an event, if it is one that is known."""
    key = level_key(label)
    if coded := re.fullmatch(r"([01]):.+", key):  # cBioPortal's 1:DECEASED
        return coded[1] == "1"
    if key in _DEATH or key in _RELAPSE or key == "event":
        return True
    return False if key in _NO_EVENT else _FLAGS.get(key)


def event_labels(column: str, labels: Sequence[str], ref: DatasetRef) -> list[str]:
    """Those of a column's distinct `labels` that mean an event."""
    if len(labels) > MOST_STATUSES:
        raise refusal(f"{quoted(column)} is no status: it holds {listed(labels, 5)}.", "event")
    censored = _named(column, labels, ref.censored_values, "censored_values")
    if ref.event_value is None:
        return _inferred(column, [label for label in labels if label not in censored])
    given = [ref.event_value] if isinstance(ref.event_value, str) else ref.event_value
    events = _named(column, labels, given, "event_value")
    if both := [label for label in events if label in censored]:
        raise refusal(f"{listed(both)} cannot be both an event and censored.", "censored_values")
    rest = [label for label in labels if label not in events and label not in censored]
    # With one other label there is no doubt. Among several, a word may be a slip or a synonym.
    words = [label for label, n in zip(rest, to_numbers(rest), strict=True) if np.isnan(n)]
    doubted = rest if censored else [w for w in words if len(rest) > 1 and meaning(w) is not False]
    if doubted:
        raise refusal(
            f"{quoted(column)} also holds {listed(doubted)}. Add each to event_value, to "
            "censored_values or to missing.",
            "censored_values",
        )
    return events


def _named(column: str, labels: Sequence[str], given: Sequence[str], option: str) -> list[str]:
    own = {level_key(label): label for label in labels}
    if unknown := [value for value in given if level_key(value) not in own]:
        raise refusal(
            f"{quoted(column)} has no status {listed(unknown)}. It holds {listed(labels)}.", option
        )
    return list(dict.fromkeys(own[level_key(value)] for value in given))


def _inferred(column: str, labels: Sequence[str]) -> list[str]:
    holds = f"{quoted(column)} holds {listed(labels)}"
    ask = "Set event_value to the status that means an event."
    if unknown := [label for label in labels if meaning(label) is None]:
        raise refusal(
            f"{holds}, and the meaning of {listed(unknown)} is not known. {ask}", "event_value"
        )
    keys, words = {level_key(label) for label in labels}, set(names.words(column))
    # "survival" or "disease free" with a 1 may well mean that all went well.
    hopeful = words & {"survival", "surv", "free"} and not words & names.STATUS
    if keys & _FLAGS.keys() and (words & names.TWO_SENSES or hopeful or "=" in column):
        raise refusal(
            f"{holds}. Under such a name, some files mark the events and others the censored. "
            + ask,
            "event_value",
        )
    if keys & _DEATH and keys & _RELAPSE:
        raise refusal(f"{holds}, which are different kinds of event. {ask}", "event_value")
    events = [label for label in labels if meaning(label)]
    if not events:
        raise refusal(f"{holds}, so there are no events.", "event")
    return events
