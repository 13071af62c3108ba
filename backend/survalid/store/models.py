"""The tables. Times are seconds since 1970. A change here needs a revision in alembic/versions."""

import uuid
from typing import Annotated, Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    Double,
    ForeignKey,
    Index,
    MetaData,
    Text,
    TypeDecorator,
    UniqueConstraint,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from survalid.store.database import now

Role = Literal["viewer", "member", "owner"]
ROLES: tuple[Role, ...] = ("viewer", "member", "owner")
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ACTIVE: tuple[Status, ...] = ("queued", "running")


def new_id() -> str:
    return uuid.uuid4().hex


class AnyText(TypeDecorator[str]):
    """Text that may hold a NUL, which Postgres would refuse even in a comparison."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return value and value.replace("\0", "\ufffd")


Id = Annotated[str, mapped_column(primary_key=True, default=new_id)]
Created = Annotated[float, mapped_column(default=now())]


def _child_of(table: str, **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: AnyText,
        Role: AnyText,
        Status: AnyText,
        float: Double,
        dict[str, Any]: JSON(none_as_null=True),
        list[str]: JSON,
    }
    __mapper_args__: Any = {"eager_defaults": True}  # noqa: RUF012


class User(Base):
    __tablename__ = "users"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    subject: Mapped[str | None] = mapped_column(unique=True, doc="At the sign-on provider.")
    disabled: Mapped[bool] = mapped_column(default=False)
    served: Mapped[float] = mapped_column(default=0.0, doc="Seconds of work; see `fairness`.")
    created_at: Mapped[Created]


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[Id]
    name: Mapped[str]
    created_at: Mapped[Created]


class Member(Base):
    __tablename__ = "members"

    user_id: Mapped[str] = _child_of("users", primary_key=True)
    project_id: Mapped[str] = _child_of("projects", primary_key=True, index=True)
    role: Mapped[Role]
    created_at: Mapped[Created]
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Token(Base):
    """An API token for one project or, with no project, a browser's session."""

    __tablename__ = "tokens"

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[str] = _child_of("users")
    project_id: Mapped[str | None] = _child_of("projects")
    name: Mapped[str]
    role: Mapped[Role] = mapped_column(doc="The most that it may do.")
    created_at: Mapped[Created]
    expires_at: Mapped[float | None]
    last_used_at: Mapped[float | None]
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class LoginAttempt(Base):
    __tablename__ = "login_attempts"

    id: Mapped[Id]
    account: Mapped[str]
    address: Mapped[str]
    at: Mapped[Created]


class StoredDataset(Base):
    __tablename__ = "datasets"

    id: Mapped[Id]
    project_id: Mapped[str] = _child_of("projects", index=True)
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str]
    ready: Mapped[bool] = mapped_column(default=False)
    example: Mapped[bool]
    patients: Mapped[int]
    features: Mapped[int]
    columns: Mapped[list[str]]
    warnings: Mapped[list[str]]
    files: Mapped[dict[str, Any]]
    reading: Mapped[dict[str, Any]] = mapped_column(doc="The options that it was read with.")
    checksum: Mapped[str]
    stored_bytes: Mapped[int] = mapped_column(BigInteger)
    created_at: Mapped[Created]


class Piece(Base):
    """A slice of one of a dataset's two files: its values, or its labels and clinical table."""

    __tablename__ = "pieces"

    dataset_id: Mapped[str] = _child_of("datasets", primary_key=True)
    part: Mapped[str] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        UniqueConstraint("user_id", "project_id", "idempotency_key"),
        Index(None, "project_id", "created_at"),
    )

    id: Mapped[Id]
    project_id: Mapped[str] = _child_of("projects")
    user_id: Mapped[str] = mapped_column(ForeignKey("users.id"))
    name: Mapped[str | None]
    reference: Mapped[str | None] = mapped_column(index=True)
    idempotency_key: Mapped[str | None]
    request_digest: Mapped[str]
    kind: Mapped[str]
    request: Mapped[dict[str, Any]] = mapped_column(doc="As sent, with its seed.")
    spec: Mapped[dict[str, Any]] = mapped_column(doc="With everything inferred filled in.")
    datasets: Mapped[list[str]]
    version: Mapped[str]
    status: Mapped[Status] = mapped_column(default="queued", index=True)
    error: Mapped[str | None]
    revision: Mapped[int] = mapped_column(default=0, doc="Counts changes that a client can see.")
    result_revision: Mapped[int | None] = mapped_column(doc="When the result last changed.")
    estimate: Mapped[float]
    handicap: Mapped[float]
    planned_seconds: Mapped[float] = mapped_column(default=0.0)
    done_seconds: Mapped[float] = mapped_column(default=0.0)
    progress: Mapped[float] = mapped_column(default=0.0)
    paced_at: Mapped[float | None] = mapped_column(doc="When the first chunk finished.")
    paced_from: Mapped[float | None] = mapped_column(doc="The progress at that time.")
    remaining_seconds: Mapped[float | None]
    preview_at: Mapped[float] = mapped_column(default=0.0, doc="When a partial result is due.")
    stored_bytes: Mapped[int] = mapped_column(BigInteger, default=0)
    created_at: Mapped[Created]
    started_at: Mapped[float | None]
    finished_at: Mapped[float | None]
    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)

    @property
    def stage(self) -> str | None:
        running = "computing" if self.paced_at else "preparing"
        return {"queued": "waiting", "running": running}.get(self.status)


class Input(Base):
    """A job was made from a dataset, and goes when the dataset does."""

    __tablename__ = "inputs"

    job_id: Mapped[str] = _child_of("jobs", primary_key=True)
    dataset_id: Mapped[str] = _child_of("datasets", primary_key=True, index=True)


class Step(Base):
    """A chunk of an unfinished job or, with no task, the planning of its next round."""

    __tablename__ = "steps"
    __table_args__ = (Index(None, "state", "job_id", "position"),)

    job_id: Mapped[str] = _child_of("jobs", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    task: Mapped[dict[str, Any] | None]
    state: Mapped[str] = mapped_column(default="waiting", doc="waiting, leased or done.")
    attempts: Mapped[int] = mapped_column(default=0)
    lease: Mapped[str | None]
    lease_until: Mapped[float | None]
    output: Mapped[bytes | None] = mapped_column(deferred=True)


class StoredResult(Base):
    """Compressed JSON: the result once the job has succeeded, and a partial one until then."""

    __tablename__ = "results"

    job_id: Mapped[str] = _child_of("jobs", primary_key=True)
    body: Mapped[bytes]


class MarkerRow(Base):
    """A row of a scan, with the columns to search and sort it by."""

    __tablename__ = "markers"

    job_id: Mapped[str] = _child_of("jobs", primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    marker: Mapped[str]
    cohort: Mapped[str | None]
    patients: Mapped[int | None]
    cut: Mapped[float | None]
    chi_square: Mapped[float | None]
    p: Mapped[float | None]
    q: Mapped[float | None]
    hr: Mapped[float | None]
    body: Mapped[dict[str, Any]]


class AuditEntry(Base):
    """It has no foreign keys, so that it outlives what it names."""

    __tablename__ = "audit"
    __table_args__ = (Index(None, "project_id", "at"),)

    id: Mapped[Id]
    at: Mapped[Created]
    user: Mapped[str]
    token_id: Mapped[str | None]
    project_id: Mapped[str | None]
    action: Mapped[str]
    target: Mapped[str | None]
    detail: Mapped[str | None]


class Webhook(Base):
    __tablename__ = "webhooks"

    id: Mapped[Id]
    project_id: Mapped[str] = _child_of("projects", index=True)
    url: Mapped[str]
    secret: Mapped[str]
    last_outcome: Mapped[str | None]
    created_at: Mapped[Created]


class Delivery(Base):
    """A message that its receiver has not yet accepted."""

    __tablename__ = "deliveries"

    id: Mapped[Id]
    webhook_id: Mapped[str] = _child_of("webhooks")
    job_id: Mapped[str] = _child_of("jobs", index=True)
    body: Mapped[str]
    attempts: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[Created]
    webhook: Mapped[Webhook] = relationship(lazy="joined", innerjoin=True)
