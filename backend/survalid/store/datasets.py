"""Datasets in the database, so that workers need no shared disk and one backup holds everything."""

import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO

from sqlalchemy import delete, insert, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session

from survalid.settings import Settings
from survalid.store import audit, quotas
from survalid.store.audit import Actor
from survalid.store.database import Database, Listing, Window, now
from survalid.store.dataset_files import PARTS, open_files
from survalid.store.errors import NotFound
from survalid.store.models import Input, Job, Piece, Project, StoredDataset, User

PIECE_BYTES = 8 * 10**6


def save(db: Database, settings: Settings, actor: Actor, row: StoredDataset, folder: Path) -> None:
    """Store the dataset in `folder` under a row that has its project, name and origin.

    Pieces go in one transaction each, so that other writers get their turns, and nobody sees
    the dataset until the last is in.
    """
    data = open_files(folder)
    row.user_id = actor.id
    row.patients, row.features = len(data.patients), len(data.features)
    row.columns, row.reading = data.columns, data.reading.model_dump(exclude_defaults=True)
    row.warnings, row.checksum = data.warnings, data.checksum
    row.stored_bytes = sum((folder / part).stat().st_size for part in PARTS)
    with db.write() as session:
        if session.get(Project, row.project_id, with_for_update={"key_share": True}) is None:
            raise NotFound("project")
        session.get(User, actor.id, with_for_update={"key_share": True})
        quotas.check_storage(session, settings, actor.id, row.project_id, row.stored_bytes)
        session.add(row)
    try:
        for part in PARTS:
            with (folder / part).open("rb") as file:
                _save_pieces(db, row.id, part, file)
        with db.write() as session:
            session.execute(update(StoredDataset).filter_by(id=row.id).values(ready=True))
            audit.record(session, actor, "dataset.upload", row.project_id, row.id, row.name)
    except BaseException:
        with suppress(DBAPIError):  # Then `discard_abandoned` does it later.
            _discard_unfinished(db, row.id)
        raise


def _save_pieces(db: Database, dataset_id: str, part: str, file: IO[bytes]) -> None:
    for position, data in enumerate(iter(lambda: file.read(PIECE_BYTES), b"")):
        piece = {"dataset_id": dataset_id, "part": part, "position": position, "data": data}
        with db.write() as session:
            session.execute(insert(Piece), piece)


def fetch(db: Database, dataset_id: str, folder: Path) -> None:
    """Copy a dataset's files into `folder`, which appears whole or not at all."""
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f"{dataset_id}."))
    try:
        with db.read() as session:
            keys = select(Piece.part, Piece.position).filter_by(dataset_id=dataset_id)
            for part, position in session.execute(keys.order_by(Piece.position)).all():
                key = {"dataset_id": dataset_id, "part": part, "position": position}
                with (draft / part).open("ab") as file:
                    file.write(session.scalar(select(Piece.data).filter_by(**key)) or b"")
        # Deleted meanwhile, it would have left pieces missing.
        if get(db, dataset_id) is None:
            raise NotFound("dataset")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def get(db: Database, dataset_id: str) -> StoredDataset | None:
    with db.read() as session:
        return session.scalar(select(StoredDataset).filter_by(id=dataset_id, ready=True))


def example_in(db: Database, project_id: str, checksum: str) -> StoredDataset | None:
    query = select(StoredDataset).filter_by(
        project_id=project_id, checksum=checksum, example=True, ready=True
    )
    with db.read() as session:
        return session.scalar(query.limit(1))


def existing(db: Database, ids: Collection[str]) -> set[str]:
    with db.read() as session:
        return set(session.scalars(select(StoredDataset.id).where(StoredDataset.id.in_(ids))))


def listing(db: Database, project_ids: Collection[str], text: str, window: Window) -> Listing:
    query = select(StoredDataset).where(
        StoredDataset.ready,
        StoredDataset.project_id.in_(project_ids),
        StoredDataset.name.icontains(text, autoescape=True),
    )
    return db.listing(query.order_by(StoredDataset.created_at.desc(), StoredDataset.id), window)


def rename(db: Database, dataset_id: str, name: str) -> None:
    with db.write() as session:
        session.execute(update(StoredDataset).filter_by(id=dataset_id).values(name=name))


def remove_in(session: Session, actor: Actor, dataset_id: str) -> None:
    """Delete a dataset and every job made from it."""
    # The lock makes a job that is being submitted either come first, and go too, or be refused.
    row = session.get(StoredDataset, dataset_id, with_for_update=True)
    if row is None:
        raise NotFound("dataset")
    derived = Job.id.in_(select(Input.job_id).filter_by(dataset_id=dataset_id))
    for job_id in session.scalars(delete(Job).where(derived).returning(Job.id)).all():
        audit.record(session, actor, "job.delete", row.project_id, job_id, "with its dataset")
    audit.record(session, actor, "dataset.delete", row.project_id, dataset_id, row.name)
    session.delete(row)
    session.flush()


def remove(db: Database, actor: Actor, dataset_id: str) -> None:
    with db.write() as session:
        remove_in(session, actor, dataset_id)


def _discard_unfinished(db: Database, dataset_id: str) -> None:
    """Remove what a failed upload stored."""
    with db.write() as session:
        session.execute(delete(StoredDataset).filter_by(id=dataset_id, ready=False))


def discard_abandoned(db: Database, seconds: float) -> None:
    """Remove the uploads begun this long ago by a server that then died."""
    stale = ~StoredDataset.ready & (StoredDataset.created_at <= now() - seconds)
    with db.read() as session:
        ids = session.scalars(select(StoredDataset.id).where(stale)).all()
    for dataset_id in ids:
        _discard_unfinished(db, dataset_id)
