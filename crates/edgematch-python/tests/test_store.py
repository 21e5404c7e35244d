"""Making and changing stores."""

import gc
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import edgematch
from collection import NodeLink, graphs


def test_changes_last(tmp_path: Path) -> None:
    first, more = graphs(3), graphs(2, seed=1)
    store = edgematch.create(tmp_path / "s.em", first)
    before = store.snapshot()
    assert store.add(more).added == 2
    assert store.add(first[0], on_conflict="skip").skipped == 1
    assert store.add(first[0], on_conflict="replace").replaced == 1
    assert store.delete("g0-1").graphs == 4
    store.compact()
    store.backup(tmp_path / "copy.em")
    for path in ["s.em", "copy.em"]:
        again = edgematch.open(tmp_path / path)
        again.check()
        assert list(again) == ["g0-2", "g1-0", "g1-1", "g0-0"]
        assert (again["g1-0"].to_dict(), again.get("g0-1"), "g0-1" in again) == (more[0], None, False)
    assert [graph.to_dict() for graph in before.graphs()] == first


def test_ids_and_properties_come_from_columns() -> None:
    store = edgematch.create(None, ["CCO", "CCN"], ids=np.arange(2), properties={"mass": np.array([46.1, 45.1])})
    store.add({"water": "O"})
    assert (store.ids(), store.ids(where="mass < 46"), store[0].properties["mass"]) == (
        ["0", "1", "water"],
        ["1"],
        46.1,
    )
    for ids, message in [(["a"], "fewer"), (["a", "c"] * 2, "more")]:
        with pytest.raises(edgematch.InputError, match=f"`ids` has {message} items"):
            store.add(["CC", "CCC"], ids=ids, on_conflict="replace")
    assert len(store) == 3


def test_files_and_objects_keep_their_order(tmp_path: Path) -> None:
    given = graphs(5)
    for place in [0, 2, 4]:
        (tmp_path / f"{place}.json").write_text(json.dumps(given[place]))
    mixed = [tmp_path / "0.json", given[1], str(tmp_path / "2.json"), given[3], tmp_path / "4.json"]
    assert [graph.to_dict() for graph in edgematch.create(None, iter(mixed)).graphs()] == given
    assert edgematch.create(None, tmp_path).ids() == ["g0-0", "g0-2", "g0-4"]


def test_a_failed_change_changes_nothing(tmp_path: Path) -> None:
    def failing() -> Iterator[NodeLink]:
        # These are enough to be written before the failure.
        yield from graphs(400, seed=1, size=100)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        edgematch.create(tmp_path / "s.em", failing())
    assert list(tmp_path.iterdir()) == []
    store = edgematch.create(tmp_path / "s.em", graphs(2))
    with pytest.raises(edgematch.DuplicateIdError, match="g0-0"):
        store.add(graphs(1, seed=1) + graphs(1))
    with pytest.raises(KeyError, match="nobody"):
        store.delete(["g0-0", "nobody"])
    with pytest.raises(edgematch.InputError, match="infinit"):
        store.add({"nodes": [{"x": float("inf")}]})
    assert store.ids() == ["g0-0", "g0-1"]


def test_invalid_graphs_can_be_skipped(tmp_path: Path) -> None:
    store = edgematch.create(None)
    commit = store.add(["CC", "c1ccnc", None, "CO", "CC"], ids=list("abcda"), skip_invalid=True)
    assert (store.ids(), len(commit.invalid)) == (["a", "d"], 3)
    (tmp_path / "more.smi").write_text("CCC e\nc1ccnc f\n")
    commit = store.add(tmp_path / "more.smi", skip_invalid=True)
    assert commit.added == 1 and "more.smi" in commit.invalid[0]


def test_schema_options_reach_the_schema(tmp_path: Path) -> None:
    options: Any = {"preset": "paper", "weights": {"x": 3}, "scales": {"x": 8}, "kinds": {"w": "label"}}
    store = edgematch.create(None, graphs(9), ignore="label", **options)
    schema = store.schema
    assert schema == edgematch.fit(graphs(9), ignore=["label"], **options)
    assert [(own["name"], own["weight"], own["scale"]) for own in schema["vertex"]] == [("x", 3, 8)]
    assert (schema["unmatched"], schema["edge"][0]["kind"]) == ("max", "label")
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    assert edgematch.create(None, graphs(2, seed=5), schema=tmp_path / "schema.json").schema == schema
    assert store.refit(compare="vertices").fitted and store.schema["compare"] == "vertices"
    with pytest.raises(TypeError, match="wieghts"):
        edgematch.create(None, wieghts={"x": 1})
    with pytest.raises(edgematch.SchemaError, match="weight"):
        store.refit(weights={"x": -1})


def test_failures_of_stores_have_fitting_types(tmp_path: Path) -> None:
    with pytest.raises(FileNotFoundError):
        edgematch.open(tmp_path / "s.em")
    store = edgematch.create(tmp_path / "s.em", graphs(2))
    with pytest.raises(FileExistsError):
        edgematch.create(store.path)
    with pytest.raises(edgematch.StoreError, match="not an edgematch store"):
        edgematch.open(tmp_path)

    def meddling() -> Iterator[NodeLink]:
        yield from graphs(400, seed=1, size=100)
        edgematch.open(store.path, lock_timeout=0).delete("g0-0")

    with pytest.raises(edgematch.BusyError):
        store.add(meddling())


def test_a_temporary_store_lasts_as_long_as_it_is_used() -> None:
    store = edgematch.create(None, graphs(2))
    path, snapshot = store.path, store.snapshot()
    del store
    assert len(snapshot.search(graphs(1)[0])) == 2 and path.exists()
    del snapshot
    gc.collect()
    assert not path.exists()
