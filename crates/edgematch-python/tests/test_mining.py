"""Mining against the matrix, and against scikit-learn."""

import numpy as np
import pytest
from sklearn.cluster import DBSCAN
from sklearn.neighbors import KNeighborsClassifier

import edgematch
from collection import graphs, scan
from edgematch import Store


def test_the_matrix_has_each_distance_and_is_not_copied(store: Store) -> None:
    ids, matrix = store.ids(where="size > 3"), store.matrix(where="size > 3")
    assert matrix.tolist() == [[store.distance(a, b) for b in ids] for a in ids] and len(ids) > 10
    assert matrix.flags.writeable and not matrix.flags.owndata and not matrix.base.flags.owndata
    assert store.matrix(where="size > 9").shape == (0, 0)


def test_a_join_has_the_near_cells(store: Store) -> None:
    ids, matrix = store.ids(), store.matrix()
    expected = [(ids[a], ids[b], matrix[a, b]) for a, b in np.argwhere(matrix <= 1.5) if a < b]
    assert sorted(store.join(1.5)) == sorted(expected) != []


@pytest.mark.parametrize("where", [None, "class = 'B'"])
def test_neighbor_graphs_keep_zeros_and_their_order(store: Store, where: str | None) -> None:
    matrix = store.matrix(where=where)
    nearest, within = store.neighbors(3, where=where), store.neighbors(radius=1.5, where=where)
    assert nearest.shape == within.shape == matrix.shape
    assert np.count_nonzero(nearest.data == 0) > len(matrix)
    for own, row in enumerate(matrix):
        order = [own, *(other for other in np.argsort(row, kind="stable") if other != own)]
        for graph, expected in [(nearest, order[:4]), (within, [other for other in order if row[other] <= 1.5])]:
            cells = slice(*graph.indptr[own : own + 2])
            assert (graph.indices[cells].tolist(), graph.data[cells].tolist()) == (expected, row[expected].tolist())


@pytest.mark.filterwarnings("error")
def test_scikit_learn_agrees(store: Store) -> None:
    ours = store.cluster(1.0, 4)
    theirs = DBSCAN(eps=1.0, min_samples=4, metric="precomputed").fit(store.neighbors(radius=1.0))
    assert np.flatnonzero(ours.core).tolist() == theirs.core_sample_indices_.tolist()
    assert np.array_equal(ours.labels < 0, theirs.labels_ < 0)
    assert (
        len(set(zip(ours.labels[ours.core], theirs.labels_[ours.core], strict=True))) == len(ours.representatives) > 1
    )

    queries, classes = graphs(20, seed=3), [graph.properties["class"] for graph in store.graphs()]
    model = KNeighborsClassifier(3, metric="precomputed").fit(store.neighbors(3), classes)
    predicted = [own.predicted for own in store.classify(queries, by="class", k=3)]
    assert model.predict(store.neighbors(3, queries=queries)).tolist() == predicted


def test_classifying_leaves_one_out(store: Store) -> None:
    for own in store.classify(by="class")[:10]:
        nearest = next(id for id, _ in scan(store, own.query) if id != own.query)
        assert (own.predicted, own.correct) == (store[nearest].properties["class"], own.predicted == own.actual)


def test_tuning_favors_what_tells_the_class() -> None:
    store = edgematch.create(None, graphs(80))
    tuning = store.tune(by="class")
    weights = {own["name"]: own["weight"] for own in tuning.schema["vertex"]}
    assert tuning.after.loss < tuning.before.loss and weights["x"] > weights["label"]
    store.refit(schema=tuning.schema)
    assert store.schema == tuning.schema
