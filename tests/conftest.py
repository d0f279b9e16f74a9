import os
import re

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("course", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("course")

# Test processes and their kernels already fill the cores.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """A shipped source's tests share a worker, which then compiles it once."""
    from xdist.scheduler import LoadScopeScheduling

    class BySource(LoadScopeScheduling):
        def _split_scope(self, nodeid):
            source = re.match(r"tests/assignments/.*\b((?:\d\d|project)_\w+)", nodeid)
            return source[1] if source else super()._split_scope(nodeid)

    return BySource(config, log) if config.getoption("dist") == "loadscope" else None
