"""Exact similarity search over attributed graphs and region sets."""

from ._arguments import GraphLike, Graphs, LoadOptions, SchemaOptions
from ._errors import (
    Bounds,
    BusyError,
    DuplicateIdError,
    Error,
    InputError,
    SchemaError,
    StoreError,
    UndecidedError,
    UnknownIdError,
)
from ._functions import distance, edit_path, explain, fit, read
from ._hits import Hit, Hits, Match, Partner, Stats
from ._native import Graph, __version__
from ._pairs import EditPath, Explanation, Pair
from ._results import Clustering, Commit, Fitness, NearPair, Prediction, Tuning
from ._snapshot import Snapshot
from ._store import Store, create, open

__all__ = [
    "Bounds",
    "BusyError",
    "Clustering",
    "Commit",
    "DuplicateIdError",
    "EditPath",
    "Error",
    "Explanation",
    "Fitness",
    "Graph",
    "GraphLike",
    "Graphs",
    "Hit",
    "Hits",
    "InputError",
    "LoadOptions",
    "Match",
    "NearPair",
    "Pair",
    "Partner",
    "Prediction",
    "SchemaError",
    "SchemaOptions",
    "Snapshot",
    "Stats",
    "Store",
    "StoreError",
    "Tuning",
    "UndecidedError",
    "UnknownIdError",
    "__version__",
    "create",
    "distance",
    "edit_path",
    "explain",
    "fit",
    "open",
    "read",
]
