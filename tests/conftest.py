import compileall
import gc
import os
import re
from unittest import mock

import pytest
from hypothesis import settings
from shared_launchers import Launchers
from threadpoolctl import threadpool_limits

settings.register_profile("course", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("course")

# Test processes and their kernels already fill the cores.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)


def pytest_configure(config):
    """As installing a wheel does. Otherwise each command may compile the packages afresh."""
    for package in ("autograder", "coursekit"):
        compileall.compile_dir(config.rootpath / package, quiet=2)


def pytest_collection_finish():
    gc.freeze()  # or every collection of garbage would look at thousands of tests


@pytest.fixture(scope="session")
def launchers():
    shared = Launchers()
    yield shared
    shared.close_idle()


@pytest.fixture(scope="module", autouse=True)
def shared_servers(request, launchers):
    if getattr(request.module, "OWN_SERVERS", False):
        launchers.close_idle()
        yield
        return
    with mock.patch("autograder.examiner.Launcher", launchers):
        yield


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """A shipped source's tests share a worker, which then compiles it once."""
    from xdist.scheduler import LoadScopeScheduling

    class BySource(LoadScopeScheduling):
        def _split_scope(self, nodeid):
            source = re.match(r"tests/assignments/.*\b((?:\d\d|project)_\w+)", nodeid)
            return source[1] if source else super()._split_scope(nodeid)

    return BySource(config, log) if config.getoption("dist") == "loadscope" else None
