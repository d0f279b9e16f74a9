# %% [markdown]
# # A quiz for testing the grader

# %%
import numpy as np

from coursekit.datasets import load_motorcycle

# %% [markdown]
# ## q1. Root mean square
#
# The root mean square of a list; 0 for an empty one.


# %%
def rms(x):
    # BEGIN SOLUTION
    return np.sqrt(np.mean(np.square(x))) if len(x) else 0.0
    # END SOLUTION


# %% tags=["grader"]
from autograder import (
    Challenge,
    Choice,
    Function,
    Number,
    Written,
    case,
    holdout,
    mistake,
    right,
    wrong,
)


@mistake("You left out the root.")
def no_root(x):
    return np.mean(np.square(x))


q1 = Function(
    rms,
    points=3,
    visible=[case([3, 4, 5]), case([2])],
    hidden={"empty": [case([])], "large": [case([987654.0, 456789.0])]},
    draw=lambda rng: case(rng.normal(size=rng.integers(3, 9))),
    mistakes=[no_root],
    forbid=["coursekit.metrics.rmse"],
)

# %% [markdown]
# ## q2. Centre


# %%
def centre(x):
    # BEGIN SOLUTION
    return x - x.mean()
    # END SOLUTION


# %% tags=["grader"]
q2 = Function(
    centre,
    points=2,
    visible=[case(np.array([1.0, 3.0]))],
    draw=lambda rng: case(rng.normal(size=5)),
)

# %% [markdown]
# ## q3. Break even


# %% tags=["grader"]
def break_even(cost, gift):
    return cost / gift


@mistake("That is upside down.")
def upside_down(cost, gift):
    return gift / cost


q3 = Number(
    break_even,
    points=1,
    draw=lambda rng: {"cost": int(rng.integers(1, 9)), "gift": int(rng.integers(10, 99))},
    tolerance=0.001,
    mistakes=[upside_down],
)

# %% [markdown]
# ## q4. Robust summaries

# %% tags=["grader"]
q4 = Choice(
    points=1,
    options=[
        right("The median", "Only order matters to it."),
        wrong("The mean", "One value moves it without limit."),
        right("The lower quartile", "It too depends on order."),
    ],
)

# %% [markdown]
# ## q5. Predict acceleration


# %%
def predict(X_train, y_train, X_test):
    # BEGIN SOLUTION
    weights = np.exp(-((X_test - X_train.T) ** 2) / 4)
    return weights @ y_train / weights.sum(axis=1)
    # END SOLUTION


# %% tags=["grader"]
def error(truth, predicted):
    return np.sqrt(np.mean((truth - predicted) ** 2))


crash = load_motorcycle()
q5 = Challenge(
    predict,
    points=2,
    data=holdout(crash[["times"]].to_numpy(), crash["accel"]),
    score=error,
    metric="RMSE",
    levels=[70, 35],
    lower_is_better=True,
    forbid=["coursekit.datasets"],
)

# %% [markdown]
# ## q6. Explain
#
# Why is the median robust?

# %% tags=["grader"]
q6 = Written(rubric={"Mentions order": 1, "Gives an example": 2})
