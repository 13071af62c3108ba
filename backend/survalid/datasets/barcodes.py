"""TCGA and TARGET barcodes, which name the patient and the kind of sample."""

import re
from collections.abc import Sequence
from typing import NamedTuple

PRIMARY = ("01", "03", "09")
_BARCODE = re.compile(
    r"(TCGA|TARGET)[-._ ]([A-Z0-9]{2})[-._ ]([A-Z0-9]{4,6})(?:[-._ ](\d\d)([A-Z]?(?:[-._ ].*)?))?"
)


class Barcode(NamedTuple):
    patient: str
    sample_type: str  # empty in a patient's own barcode
    rest: str  # vial, portion, plate and centre


def parse(identifier: str) -> Barcode | None:
    match = _BARCODE.fullmatch(identifier.upper())
    if match is None:
        return None
    rest = re.sub("[._ ]", "-", match[5] or "")
    return Barcode("-".join(match.group(1, 2, 3)), match[4] or "", rest)


def surplus(identifiers: Sequence[str], sample_types: Sequence[str]) -> dict[int, str]:
    """The samples to leave out, with reasons, so that each patient has one primary tumour.

    The earliest of the wanted types is kept, and within it the first barcode in alphabetical
    order: vial A before vial B. The order of the file plays no part.
    """
    everyone = "".join(identifiers).upper()
    if "TCGA" not in everyone and "TARGET" not in everyone:
        return {}
    wanted = [code.zfill(2) for code in sample_types] or list(PRIMARY)
    reasons: dict[int, str] = {}
    ranked = []
    for i, code in enumerate(map(parse, identifiers)):
        if code and code.sample_type in (*wanted, ""):
            ranked.append(([*wanted, ""].index(code.sample_type), code.rest, code.patient, i))
        elif code:
            kind = "normal tissue" if code.sample_type[0] == "1" else "not a primary tumour"
            kind = "not among sample_types" if sample_types else kind
            reasons[i] = f"{kind}, sample type {code.sample_type}"
    seen = set()
    for *_, patient, i in sorted(ranked):
        if patient in seen:
            reasons[i] = "a further sample of a patient, whose first barcode is kept"
        seen.add(patient)
    return reasons
