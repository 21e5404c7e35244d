from collections.abc import Iterator

import pytest
from distributed import Client, LocalCluster

import edgematch
from collection import graphs


@pytest.fixture(scope="session")
def store() -> edgematch.Store:
    """A store that no test changes."""
    return edgematch.create(None, graphs(120))


@pytest.fixture(scope="module")
def client() -> Iterator[Client]:
    # The scheduler serves HTTP even without a dashboard, on every interface unless told.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as cluster, Client(cluster) as own:
        yield own
