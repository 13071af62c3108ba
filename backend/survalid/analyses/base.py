"""The steps that every kind of job supplies, and that the runner and the worker drive."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from numpy.typing import NDArray
from pydantic import BaseModel, Field

from survalid.datasets.dataset import Dataset
from survalid.datasets.ref import DatasetRef
from survalid.limits import Limits
from survalid.schema import Strict
from survalid.version import VERSION

Loader = Callable[[DatasetRef], Dataset]
"""How a door finds data: by file name, by uploaded id, or among a caller's DataFrames."""

Output = dict[str, NDArray[Any]]
"""What a chunk returns: at most about 1 MB of numeric arrays, stored without pickling."""


class Spec(Strict):
    """The fields common to every spec."""

    kind: str
    seed: int = Field(
        default_factory=lambda: secrets.randbelow(2**31),
        ge=0,
        lt=2**53,
        description="The same seed gives the same numbers. Drawn at random when absent.",
    )


class Result(BaseModel):
    """The fields common to every result."""

    spec: Spec
    version: str = VERSION
    warnings: list[str] = []
    checksum: str | None = Field(default=None, description="SHA-256 of the data, as read.")


class Task(BaseModel):
    """One chunk of work, as stored between planning and running."""

    step: str
    seconds: float = Field(description="Estimated cost on one core; it weighs the progress bar.")
    args: dict[str, Any] = {}


@dataclass(frozen=True)
class Chunk:
    """A finished task."""

    task: Task
    output: Output


S = TypeVar("S", bound=Spec)
R = TypeVar("R", bound=Result)


class Analysis(ABC, Generic[S, R]):
    """One job. Every step depends only on the spec, the data and its arguments.

    The constructor is quick, raises `InputError` for a design that cannot work, and leaves in
    `spec` a copy with everything inferred filled in. A driver then calls `prepare` once in each
    process, and `plan` and `run` in turn until `plan` returns nothing, and last `combine`.
    Several threads may call `run` at once.
    """

    spec_type: ClassVar[type[Spec]]
    result_type: ClassVar[type[Result]]
    cheaper: ClassVar[str]
    """What to reduce when the job is above the ceiling, such as "fewer permutations"."""

    def __init__(self, spec: S, load: Loader, limits: Limits) -> None:
        self.spec = spec

    @abstractmethod
    def estimate(self) -> float:
        """The whole job's cost in seconds of one core. It does not need `prepare`."""

    def revised_estimate(self, done: Sequence[Chunk]) -> float:
        """The same, knowing the earlier rounds. It only steers the progress bar."""
        return self.estimate()

    def outlook(self) -> dict[str, float]:
        """Figures that a form shows before the job starts, such as `events`. It must be quick."""
        return {}

    def prepare(self) -> None:
        """Compute what the chunks share."""

    @abstractmethod
    def plan(self, done: Sequence[Chunk]) -> list[Task]:
        """The next round, given every chunk of the earlier rounds in order; empty at the end."""

    @abstractmethod
    def run(self, task: Task) -> Output:
        """Run one chunk, in about a second."""

    @abstractmethod
    def combine(self, done: Sequence[Chunk]) -> R:
        """The result, from every chunk in order."""

    def preview(self, done: Sequence[Chunk]) -> R | None:
        """A partial result for display, from whichever chunks have finished. It must be quick."""
        return None


def progress(done_seconds: float, planned_seconds: float, estimate: float) -> float:
    """The share finished of a running job, whose later rounds are not planned yet."""
    return min(0.99, done_seconds / max(planned_seconds, estimate, 1e-9))
