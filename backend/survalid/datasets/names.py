"""What the name of a column says about it. Names are matched by whole words."""

import re
from functools import lru_cache

from survalid.schema import Unit

ENDPOINTS = ["os", "dss", "css", "bcss", "efs", "pfs", "pfi", "dfs", "dfi", "rfs", "drfs", "lrfs"]
ENDPOINTS += ["dmfs", "mfs", "ttp", "ttr"]
UNITS: dict[str, Unit] = {
    **dict.fromkeys(["day", "days", "d"], "day"),
    **dict.fromkeys(["week", "weeks", "wk", "wks"], "week"),
    **dict.fromkeys(["month", "months", "mo", "mos", "mon", "mth", "mths"], "month"),
    **dict.fromkeys(["year", "years", "yr", "yrs", "y"], "year"),
}
TIME = frozenset(["time", "times", "futime", "stime", "duration"])
STATUS = frozenset(["status", "event", "events", "fustat", "outcome", "ind", "indicator"])
# Under these names real files use 1 for an event, and others for none.
TWO_SENSES = frozenset(["cens", "censor", "censored", "censoring", "alive", "living", "survived"])
HAPPENINGS = {
    **dict.fromkeys(["death", "dead", "died", "deceased", "vital", "alive", "living"], "os"),
    **dict.fromkeys(["relapse", "relapsed", "recurrence", "recurred"], "rfs"),
    **dict.fromkeys(["progression", "progressed"], "pfs"),
    "metastasis": "dmfs",
}
_FOLLOW_UP = frozenset(["survival", "surv", "followup", "follow", "fu", "contact"])
_SPELLED_OUT = {
    **{"overall": "os", "disease specific": "dss", "disease free": "dfs", "event free": "efs"},
    **{"progression free": "pfs", "relapse free": "rfs", "recurrence free": "rfs"},
    "metastasis free": "dmfs",
}
# Too short to mean anything alone: MOS is a gene.
_SHORT = {word for word in UNITS if len(word) < 4 and word != "day"} | {"ind", "indicator"}
_OUTCOME = {*ENDPOINTS, *UNITS, *TIME, *STATUS, *TWO_SENSES, *HAPPENINGS, *_FOLLOW_UP} - _SHORT
_FILLERS = _SHORT | {"in", "to", "of", "up", "last", "is", "at", "overall", "disease", "free"}
_FILLERS |= {"specific", "distant", "patient", "t", "e", "m", "0", "1"}
_PART = re.compile("|".join(sorted(_OUTCOME, key=len, reverse=True)))
# Within a longer word. Survivin and TIMELESS are genes.
_OUTCOME_PART = re.compile(
    r"surviva|status|censor|death|relaps|recurr|follow|\w(time|cens|event|days|months|years)\b"
    rf"|\b(time|event|cens|surv|dead)\d|\b({'|'.join(ENDPOINTS)})\d+(y|mo|m\b)"
)
_CATALOGUED = re.compile(
    r"(rs|cg|snp|g|ENSG|GENE|[A-Z]{0,3})_?\d[\d.:]*(_[ACGT0-9]+|(_[a-z])?_at)?"
)

_CLINICAL = frozenset(
    "age sex gender race ethnicity stage grade size tsize tgrade node nodes pnodes centre center "  # noqa: SIM905
    "site hospital batch plate cohort study series dataset group arm treatment treated therapy "
    "chemo histology subtype type smoking bmi weight height ecog karnofsky ipi gleason date dob "
    "birth diagnosis menopause purity debulk risk response strata stratum split notes comment "
    "comments".split()
)
_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "median"}
_PERSON = r"(patient|subject|case|participant|donor|individual|pat|pt)"
_NUMBERED = r" ?(id|ids|name|no|nr|num|number|code|barcode|identifier)"
_PATIENT = re.compile(rf"(bcr )?{_PERSON}{_NUMBERED}|patient|subject|participant")
_SAMPLE = re.compile(rf"(samples?|specimen|array)({_NUMBERED})?|iid|geo accession")
_ID = re.compile(
    rf"(\w+ ){{0,3}}(id|barcode|accession|identifier|uuid)|(study|record){_NUMBERED}"
    r"|fid|mrn|name|row ?names?|unnamed 0|index"
)
_GENE = re.compile(
    r"(hugo|hgnc|entrez|ensembl|genes?|probes?|probeset|features?|clone|transcript|symbol|snp|rsid"
    r"|markers?|protein|mirna|id ref|composite element)( ?(gene|set|symbol|name|id|ref)s?)*"
)
_ANNOTATION = re.compile(
    r"description|chr|chrom|chromosome|start|end|pos|position|strand|length|gene length|cytoband"
    r"|locus id|gene (type|biotype|title)|biotype|gweight"
)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Lower-case words with single spaces between them."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, with run-together outcome words such as "ostime" taken apart."""
    found: list[str] = []
    # Without the number that tells repeated names apart, so that none of them is preferred.
    for word in plain(re.sub(r" \[\d+\]$", "", name)).split():
        parts = _PART.findall(word)
        found += parts if "".join(parts) == word else [word]
    return tuple(found)


def mentions_outcome(name: str) -> bool:
    return not _OUTCOME.isdisjoint(words(name)) or bool(_OUTCOME_PART.search(plain(name)))


def is_outcome(name: str) -> bool:
    """Whether a name speaks of an outcome and nothing else: "os_status", but not "er_status"."""
    return mentions_outcome(name) and all(w in _OUTCOME or w in _FILLERS for w in words(name))


def is_also_gene(name: str) -> bool:
    """Whether the only outcome word in a name is a gene symbol too."""
    found = _OUTCOME.intersection(words(name))
    return bool(found) and found <= {"efs", "ttr"}


def endpoint_of(name: str) -> str:
    """ "os" for overall survival, "~os" for a name that only hints at it, "" for any endpoint."""
    found = words(name)
    named = [word for word in found if word in ENDPOINTS]
    named += [short for long, short in _SPELLED_OUT.items() if long in " ".join(found)]
    named += [f"~{HAPPENINGS[word]}" for word in found if word in HAPPENINGS]
    return named[0] if named else ""


def unit_of(name: str) -> Unit | None:
    units = {UNITS[word] for word in words(name) if word in UNITS}
    return units.pop() if len(units) == 1 else None


def is_total(name: str) -> bool:
    """Whether a row or column sums up the others, as people add in a spreadsheet."""
    return name.strip(" :").casefold() in _TOTALS


def is_clinical(name: str) -> bool:
    return not _CLINICAL.isdisjoint(words(name))


def is_patient_id(name: str) -> bool:
    return bool(_PATIENT.fullmatch(plain(name)))


def is_sample_id(name: str) -> bool:
    return bool(_SAMPLE.fullmatch(plain(name)))


def is_id(name: str) -> bool:
    text = plain(name)
    named = _ID.fullmatch(text) or _PATIENT.fullmatch(text) or _SAMPLE.fullmatch(text)
    return bool(named or re.fullmatch(r"[A-Z]{2,}id", name))


def is_gene_id(name: str) -> bool:
    return bool(_GENE.fullmatch(plain(name)))


def is_annotation(name: str) -> bool:
    """Whether a column beside the samples describes the genes, as Entrez_Gene_Id does."""
    return is_gene_id(name) or is_total(name) or bool(_ANNOTATION.fullmatch(plain(name)))


def notable(names: list[str]) -> list[int]:
    """The names that could mean something here, which spares a look at every gene's."""
    return [i for i, name in enumerate(names) if not _CATALOGUED.fullmatch(name)]
