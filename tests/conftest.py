import os

from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("course", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("course")

# Test processes and their kernels already fill the cores.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
threadpool_limits(1)
