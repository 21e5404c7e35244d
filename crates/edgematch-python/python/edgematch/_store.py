"""Making, opening and changing a store."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Unpack

from . import _native
from ._arguments import CreateOptions, Graphs, LoadOptions, PathLike, SchemaOptions, count, labelled, schema_options
from ._results import Commit
from ._snapshot import Reader, Snapshot


class Store(Reader):
    """A collection of graphs on disk, from `create` or `open`. It needs no closing.

    Each call sees the last commit by any process, and each change is one commit: durable, and whole or not at all. A
    store may be shared by threads, inherited by forked workers, and pickled, which sends its path.
    """

    def __init__(
        self, path: PathLike, threads: int | None, lock_timeout: float, schema: dict[str, Any] | None = None
    ) -> None:
        self.path = Path(path).absolute()
        self._settings = (count("threads", threads or 0), lock_timeout)
        self._opened = (os.getpid(), _native.Store(self.path, *self._settings, schema))

    def _handle(self) -> _native.Store:
        # The threads of a handle do not survive a fork.
        if self._opened[0] != os.getpid():
            self._opened = (os.getpid(), _native.Store(self.path, *self._settings, None))
        return self._opened[1]

    def _view(self) -> _native.Snapshot:
        return self._handle().snapshot()

    def snapshot(self) -> Snapshot:
        """The store as it is now, for several calls that must agree while others write."""
        return Snapshot(self._view(), self)

    def add(
        self,
        graphs: Graphs,
        *,
        ids: Iterable[Any] | None = None,
        properties: Mapping[str, Iterable[Any]] | None = None,
        on_conflict: Literal["error", "skip", "replace"] = "error",
        skip_invalid: bool = False,
        format: str | None = None,
        regions: str | None = None,
        id_from: str | None = None,
    ) -> Commit:
        """Adds a graph, a file or a folder, any iterable of those, or a dictionary of graphs by id.

        `ids`, and each column of `properties`, have an item for each graph. `on_conflict` says what happens if an id is
        taken. `skip_invalid` leaves out malformed graphs, and lists them in the result. For files, `format` overrides
        what their names say, `regions` is how images become graphs, and `id_from` is a property or `position`.
        """
        items = labelled(graphs, ids, properties)
        return Commit(*self._handle().add(items, on_conflict, skip_invalid, format, regions, id_from))

    def delete(self, ids: str | int | Iterable[str | int]) -> Commit:
        """Deletes one graph or several. If any id is unknown, none is deleted."""
        given = [ids] if isinstance(ids, str) or not isinstance(ids, Iterable) else ids
        return Commit(*self._handle().delete(list(dict.fromkeys(map(str, given)))))

    def refit(self, **options: Unpack[SchemaOptions]) -> Commit:
        """Fits the schema to the graphs that the store holds now. These choices override earlier ones."""
        return Commit(*self._handle().refit(schema_options(options)))

    def compact(self) -> None:
        """Merges the store's files, and frees the space of deleted graphs."""
        self._handle().compact()

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.path, *self._settings)

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}: {len(self)} graphs>"


def open(path: PathLike, *, threads: int | None = None, lock_timeout: float = 10.0) -> Store:
    """Opens a store. Work runs on so many `threads`, or all cores, and a writer waits `lock_timeout` s for another."""
    return Store(path, threads, lock_timeout)


def create(
    path: PathLike | None,
    graphs: Graphs = (),
    *,
    threads: int | None = None,
    lock_timeout: float = 10.0,
    **options: Unpack[CreateOptions],
) -> Store:
    """Makes a store in a new or empty folder, with a schema fitted to `graphs`. If that fails, nothing is left.

    It takes the schema options, and those of `Store.add` and `open`. With None for `path` the store is temporary, and
    is removed once it is no longer used.
    """
    loading: Any = {name: value for name, value in options.items() if name in LoadOptions.__annotations__}
    schema = schema_options({name: value for name, value in options.items() if name not in loading})
    store = Store.__new__(Store)
    if path is None:
        path = tempfile.mkdtemp(prefix="edgematch-")
        weakref.finalize(store, _remove, path, os.getpid())
    Store.__init__(store, path, threads, lock_timeout, schema)
    store.add(graphs, **loading)
    return store


def _remove(folder: PathLike, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
