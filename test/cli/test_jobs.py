import os
from argparse import Namespace

import pytest

from qqstr_ros.cli.jobs import spread
from qqstr_ros.scene.errors import InputError

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")

ON_DASK = Namespace(jobs=1, backend="dask")


def test_jobs_run_on_a_dask_cluster_and_keep_their_order():
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    cluster = distributed.LocalCluster(n_workers=1, threads_per_worker=2, **local)
    with cluster, dask.config.set(scheduler_address=cluster.scheduler_address):
        results = list(spread(lambda item: (item, os.getpid()), range(4), ON_DASK))
    assert [item for item, _ in results] == [0, 1, 2, 3]
    assert os.getpid() not in {process for _, process in results}


def test_dask_without_an_address_is_refused():
    with dask.config.set(scheduler_address=None), pytest.raises(InputError, match="DASK_SCHEDULER_ADDRESS"):
        list(spread(abs, [1], ON_DASK))
