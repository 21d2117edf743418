import os
import signal
import threading
import time

import pytest

from geohaz.errors import InputError
from geohaz.pipeline.job import workers as cluster_module
from tests.island import Island, contents

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "processes": True}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        yield cluster


def test_a_cluster_gives_the_same_bytes_even_when_a_worker_is_killed(cluster, tmp_path):
    island = Island(tmp_path, days=60)
    island.run(out=tmp_path / "local")
    victim, days_at_kill = cluster.workers[0].pid, []

    def kill_midway():
        deadline_s = time.monotonic() + 200
        while len(list(island.out.glob("days/*"))) < 5 and time.monotonic() < deadline_s:
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        days_at_kill.append(len(list(island.out.glob("days/*"))))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    island.run(scheduler=cluster.scheduler_address)
    killer.join()
    assert 5 <= days_at_kill[0] < 60
    assert contents(island.out / "days") == contents(tmp_path / "local/days")
    assert not (island.out / ".geohaz-staging").exists()


def test_a_scheduler_that_has_gone_is_an_input_error(tmp_path, monkeypatch):
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as gone:
        address = gone.scheduler_address
    monkeypatch.setattr(cluster_module, "CONNECT_TIMEOUT_S", 1)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        Island(tmp_path, days=1).run(scheduler=address)
