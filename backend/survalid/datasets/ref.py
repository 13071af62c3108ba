"""The `dataset` part of a spec: where the data are, and how to read them and their outcome."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PositiveInt

from survalid.schema import Strict, TimeUnit

FILE_FIELDS = ("features", "clinical", "samples")


def _as_text(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_text(item) for item in value]
    return str(value).upper() if isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    return _as_text(list(value) if isinstance(value, list | tuple) else [value])


Texts = Annotated[list[str], BeforeValidator(_as_list)]


class Reading(Strict):
    """How to read the files. Each option is needed only where a message asks for it."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    sheet: str | None = Field(default=None, description="The sheet; else the first with a table.")
    clinical_sheet: str | None = Field(
        default=None,
        description="The clinical workbook's sheet. With no clinical file, a second sheet of the "
        "features workbook.",
    )
    features_in: Literal["rows", "columns"] | None = Field(
        default=None, description="Whether each gene is a row or a column."
    )
    id_column: str | None = Field(
        default=None,
        description="The column that names each row of the features file, be it a patient or "
        "a gene.",
    )
    clinical_id_column: str | None = Field(
        default=None, description="The column of the clinical table to match patients by."
    )
    clinical_columns: Texts = Field(
        default=[], description="Columns of the features file that are not features."
    )
    header_line: PositiveInt | None = Field(
        default=None, description="The line of the features file that holds the column names."
    )
    clinical_header_line: PositiveInt | None = Field(
        default=None, description="The line of the clinical file that holds the column names."
    )
    encoding: str | None = Field(
        default=None, pattern=r"^[A-Za-z0-9_ -]+$", description="The text encoding, such as cp1250."
    )
    decimal: Literal["point", "comma"] | None = Field(
        default=None, description="The decimal mark, where 1,234 could be read in two ways."
    )
    missing: Texts = Field(default=[], description="Further spellings of missing, such as -999.")
    genotypes: bool | None = Field(
        default=None,
        description="Whether the features are allele counts; else true if all are 0, 1 or 2.",
    )
    sample_types: Texts = Field(
        default=[],
        description="TCGA sample type codes to use, best first; else the primary tumours 01, 03 "
        "and 09.",
    )


class DatasetRef(Reading):
    """Files on the command line, an uploaded `id` over HTTP, and neither for DataFrames."""

    id: str | None = Field(default=None, description="An uploaded dataset.")
    features: str | None = Field(default=None, description="The matrix, or one table with all.")
    clinical: str | None = Field(default=None, description="The clinical table.")
    samples: str | None = Field(
        default=None, description="A table that links samples to patients, as in cBioPortal."
    )
    time: str | None = Field(default=None, description="The column of follow-up times.")
    time_unit: TimeUnit | None = Field(default=None, description="The unit of those times.")
    start_date: str | None = Field(
        default=None, description="In place of time: the column of dates when follow-up starts."
    )
    end_date: str | None = Field(
        default=None, description="In place of time: the column of dates when follow-up ends."
    )
    last_contact: str | None = Field(
        default=None,
        description="The column that gives the time or end date of censored patients who have "
        "none.",
    )
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read a date such as 01/02/2024."
    )
    event: str | None = Field(default=None, description="The column of statuses.")
    event_value: Annotated[str | list[str] | None, BeforeValidator(_as_text)] = Field(
        default=None, description="The status, or statuses, that mean an event."
    )
    censored_values: Texts = Field(
        default=[], description="The statuses that mean no event, where that is not plain."
    )
    filters: dict[str, Texts] = Field(
        default={}, description="Keep the patients whose column holds one of these values."
    )
    patient_column: str | None = Field(
        default=None, description="The column that tells which samples are of the same patient."
    )
    categorical: Texts = Field(
        default=[], description="Covariates whose numbers are labels, such as centres 1, 2 and 3."
    )
    log2: bool = Field(default=False, description="Take log2 of the features, with zeros as 0.1.")
