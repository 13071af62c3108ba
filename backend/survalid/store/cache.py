"""What a process keeps at hand, and lets go of when the original is deleted."""

import os
import shutil
import threading
from collections import OrderedDict
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from filelock import FileLock

from survalid.datasets.dataset import Dataset
from survalid.datasets.ref import DatasetRef
from survalid.settings import Settings
from survalid.store import datasets
from survalid.store.database import Database
from survalid.store.dataset_files import open_files

V = TypeVar("V")

# Only what is named like a dataset's id is ever removed: the folder may hold other things.
_ID = "[0-9a-f]" * 32


class _Slot(Generic[V]):
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.held: list[V] = []


class Recent(Generic[V]):
    """The last few values made, each under the id of the job or dataset that it comes from."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = threading.Lock()
        self._slots: OrderedDict[tuple[str, object], _Slot[V]] = OrderedDict()

    def get(self, owner: str, make: Callable[[], V], variant: object = None) -> V:
        """The value, which one thread makes while others that want the same one wait."""
        with self._lock:
            slot = self._slots.setdefault((owner, variant), _Slot())
            self._slots.move_to_end((owner, variant))
            if len(self._slots) > self._size:
                self._slots.popitem(last=False)
        with slot.lock:
            if not slot.held:
                slot.held.append(make())
            return slot.held[0]

    def owners(self) -> set[str]:
        with self._lock:
            return {owner for owner, _ in self._slots}

    def retain(self, still_wanted: Callable[[Collection[str]], set[str]]) -> None:
        """Drop the values of the owners that `still_wanted` leaves out."""
        if owners := self.owners():
            gone = owners - still_wanted(owners)
            with self._lock:
                for key in [key for key in self._slots if key[0] in gone]:
                    del self._slots[key]


class DatasetCache:
    """Memory-mapped copies of stored datasets, shared by the processes of one machine."""

    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._budget = settings.cache_bytes
        self._folder = settings.folder("dataset-copies")
        self._open: Recent[Dataset] = Recent(8)

    def get(self, dataset_id: str) -> Dataset:
        return self._open.get(dataset_id, lambda: self._load(dataset_id))

    def load(self, ref: DatasetRef) -> Dataset:
        """The `Loader` for a spec whose access was checked when it was submitted."""
        return self.get(str(ref.id))

    def _lock(self, dataset_id: str) -> FileLock:
        return FileLock(self._folder / f"{dataset_id}.lock")

    def _load(self, dataset_id: str) -> Dataset:
        folder = self._folder / dataset_id
        with self._lock(dataset_id):
            if not self._is_whole(dataset_id):
                shutil.rmtree(folder, ignore_errors=True)
                datasets.fetch(self._db, dataset_id, folder)
            os.utime(folder)
            data = open_files(folder)
        self._trim(keep=folder)
        return data

    def _is_whole(self, dataset_id: str) -> bool:
        # A power cut can leave the files short.
        row = datasets.get(self._db, dataset_id)
        return row is not None and _size(self._folder / dataset_id) == row.stored_bytes

    def _trim(self, keep: Path) -> None:
        """Remove the copies used longest ago, down to the budget."""
        with suppress(OSError):  # Another process is trimming or loading the same copy.
            copies = list(self._folder.glob(_ID))
            excess = sum(map(_size, copies)) - self._budget
            for path in sorted(set(copies) - {keep}, key=lambda path: path.stat().st_mtime):
                if excess > 0:
                    excess -= _size(path)
                    with self._lock(path.name).acquire(blocking=False):
                        shutil.rmtree(path)

    def sweep(self) -> None:
        """Remove the copies of deleted datasets, from memory and from disk."""
        self._open.retain(lambda ids: datasets.existing(self._db, ids))
        paths = [*self._folder.glob(_ID), *self._folder.glob(f"{_ID}.*")]
        alive = datasets.existing(self._db, {path.stem for path in paths}) if paths else set()
        for path in paths:
            if path.stem not in alive:
                with suppress(OSError):  # Another process got there first.
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.glob("*"))
