import os
import uuid

import pytest


@pytest.fixture(scope="module")
def ros(tmp_path_factory):
    """A probe in a domain of the tests' own, which the processes that they start inherit."""
    pytest.importorskip("qqstr_ros.msg", reason="needs ROS 2 and the built messages: run make setup")
    from nodes.harness import Probe

    folder = tmp_path_factory.mktemp("ros")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_DOMAIN_ID", str(60 + os.getpid() % 15))
        patch.setenv("ROS_LOG_DIR", str(folder))
        patch.setenv("XDG_RUNTIME_DIR", str(folder))
        for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"):
            patch.delenv(name, raising=False)
        with Probe() as probe:
            yield probe


@pytest.fixture
def probe(ros):
    """The probe, in a namespace of this test's own."""
    with ros.scope(f"/test_{uuid.uuid4().hex[:8]}") as scoped:
        yield scoped
