"""What writing and mining return."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Commit(NamedTuple):
    """What a change did."""

    added: int
    replaced: int
    skipped: int
    deleted: int
    graphs: int
    """How many graphs the store holds now."""
    fitted: bool
    """Whether the schema was fitted, so that distances may have changed."""
    not_compared: list[str]
    """The attributes of the new graphs that are stored, but not compared."""
    outgrown: list[str]
    """The attributes whose new values lie well past the schema's ranges, which `refit` renews."""
    invalid: list[str]
    """Why each graph that `skip_invalid` left out is invalid."""


class NearPair(NamedTuple):
    """Two stored graphs that are near each other. `a` was inserted first."""

    a: str
    b: str
    distance: float


class Prediction(NamedTuple):
    """The class that a vote gave one graph."""

    query: str
    predicted: Any
    votes: int
    actual: Any
    """The graph's own class, if it has one."""
    correct: bool | None
    """Whether the two are equal as labels; None if the graph has no class."""


@dataclass(frozen=True, eq=False)
class Clustering:
    """The result of DBSCAN, with the graphs in insertion order."""

    radius: float
    ids: list[str]
    labels: NDArray[np.int64]
    """Each graph's cluster, from 0 for the largest; -1 is noise, as in scikit-learn."""
    core: NDArray[np.bool_]
    representatives: list[str]
    """For each cluster, the id of the graph with the most neighbors."""

    def __repr__(self) -> str:
        clusters, noise = len(self.representatives), np.count_nonzero(self.labels < 0)
        return f"<Clustering of {len(self.ids)} graphs at radius {self.radius:g}: {clusters} clusters, {noise} noise>"


class Fitness(NamedTuple):
    """How well a schema classifies the graphs that it was tuned on, with the best number `k` of voters."""

    k: int
    accuracy: float
    loss: float


class Tuning(NamedTuple):
    """A learned schema, for `store.refit(schema=tuning.schema)`, and how many graphs it was learned from."""

    schema: dict[str, Any]
    before: Fitness
    after: Fitness
    graphs: int
