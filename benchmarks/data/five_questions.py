# %% [markdown]
# # Five small numpy questions

# %%
import numpy as np

# %% [markdown]
# ## q1. Mean squared error


# %%
def mse(a, b):
    # BEGIN SOLUTION
    return np.mean((a - b) ** 2)
    # END SOLUTION


# %% tags=["grader"]
from autograder import Function, case


def question(solution):
    return Function(
        solution,
        points=1,
        visible=[case(np.array([1.0, 2.0, 4.0]), np.array([2.0, 0.0, 1.0]))],
        draw=lambda rng: case(rng.normal(size=8), rng.normal(size=8)),
    )


q1 = question(mse)

# %% [markdown]
# ## q2. Cosine


# %%
def cosine(a, b):
    # BEGIN SOLUTION
    return a @ b / np.sqrt((a @ a) * (b @ b))
    # END SOLUTION


# %% tags=["grader"]
q2 = question(cosine)

# %% [markdown]
# ## q3. Hinge loss


# %%
def hinge(a, b):
    # BEGIN SOLUTION
    return np.maximum(0, 1 - a * b)
    # END SOLUTION


# %% tags=["grader"]
q3 = question(hinge)

# %% [markdown]
# ## q4. Slope


# %%
def slope(a, b):
    # BEGIN SOLUTION
    return np.cov(a, b)[0, 1] / np.var(a, ddof=1)
    # END SOLUTION


# %% tags=["grader"]
q4 = question(slope)

# %% [markdown]
# ## q5. Distances


# %%
def distances(a, b):
    # BEGIN SOLUTION
    return np.abs(a[:, None] - b)
    # END SOLUTION


# %% tags=["grader"]
q5 = question(distances)
