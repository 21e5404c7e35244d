"""The exceptions. Those of files are Python's own, like `FileNotFoundError`, and a bad argument is a `ValueError`."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Error(Exception):
    """The base of edgematch's own exceptions."""


class InputError(Error, ValueError):
    """A graph or a file is malformed, or the schema refuses it."""


class DuplicateIdError(InputError):
    """Another graph has this id already."""


class SchemaError(Error, ValueError):
    """A schema cannot be fitted or used, or a query does not suit it."""


class UnknownIdError(Error, KeyError):
    """No graph has this id."""

    def __str__(self) -> str:
        # KeyError would put the message in quotes.
        return Exception.__str__(self)


class StoreError(Error):
    """The store is damaged, has a newer format, or is no store."""


class BusyError(Error, TimeoutError):
    """Another writer held the store for the whole of the lock timeout."""


class Bounds(NamedTuple):
    """Two graphs whose edit distance is known only to lie from `lower` to `upper`. In a search, `a` is the query."""

    a: str
    b: str
    lower: float
    upper: float


class UndecidedError(Error):
    """The budget ran out before some edit distances were decided.

    `bounds` has the undecided pairs. `hits` has what the call would have returned, with the exact distances alone; an
    undecided graph may belong before any of them.
    """

    def __init__(self, bounds: Sequence[tuple[str, str, float, float]], hits: Any = None) -> None:
        self.bounds = [Bounds(*pair) for pair in bounds]
        self.hits = hits
        super().__init__(self.bounds, hits)

    def __str__(self) -> str:
        a, b, lower, upper = self.bounds[0]
        more = f", and of {len(self.bounds) - 1} more pairs" if len(self.bounds) > 1 else ""
        return (
            f"the budget ran out before deciding the edit distance of {a!r} and {b!r} (from {lower:g} to {upper:g})"
            f"{more}; raise `budget`, or ask for a smaller radius or fewer hits"
        )
