"""Faults that can be read off a challenge's result: its type, its shape and its values."""

import numpy as np

from autograder.diagnosis import Cause
from autograder.diagnosis.challenge_evidence import RETURN, Evidence, is_numeric
from autograder.diagnosis.places import one_line
from autograder.values import Opaque

PREDICT, PROBABILITIES, MARGINS = r"\.predict\(", r"predict_proba\(", r"decision_function\("


def wrong_type(seen: Evidence) -> Cause | None:
    if seen.returned is None:
        text = "Your function returns `None`. Is a `return` missing, or does it return what works "
        return seen.cause("returns nothing", text + "in place?", RETURN)
    if isinstance(seen.returned, Opaque):
        kind = one_line(seen.returned.kind.replace("`", ""), 40)
        text = f"Your function returns a `{kind}` object, and not the predictions that it makes."
        if kind in ("method", "function"):
            text = f"Your function returns a {kind} without calling it."
        return seen.cause("returns a model", text, RETURN)
    return None


def wrong_shape(seen: Evidence) -> Cause | None:
    result, good, asked = seen.result, seen.good, seen.practice.asked
    each = f", one for each row of `{asked}`" if asked else ""
    wanted = f"{len(good):,} values are wanted{each}."
    if good.ndim > 1:
        wanted = f"The shape {good.shape} is wanted."
    if np.isscalar(result) or getattr(result, "shape", None) == ():
        return seen.cause("one value", f"You return a single value. {wanted}", RETURN)
    if not isinstance(result, np.ndarray):
        text = f"You return a {type(result).__name__} that is not one array of values. {wanted}"
        return seen.cause("not an array", text, RETURN)
    if result.shape == good.shape:
        return None
    if result.ndim == 2 and good.shape == result.shape[:1] and _are_shares(result):
        count = "both" if result.shape[1] == 2 else f"all {result.shape[1]}"
        text = f"You return {count} columns of the probabilities, one for each class. {wanted}"
        if len(result[0]) == 2 and seen.practice.kind == "labels":
            text += " Choose a class from them."
        return seen.cause("every column", text, PROBABILITIES, RETURN)
    if result.ndim != good.ndim or len(result) == len(good):
        text = f"Your result has the shape {result.shape}. {wanted}"
        if result.ndim == 2 and good.shape == result.shape[:1]:
            text += " You have several for each row: one column was to be picked, or they were "
            text += "to be combined."
        return seen.cause("wrong shape", text, PROBABILITIES + r"(?!.*\[)", RETURN)
    if others := seen.practice.with_rows(len(result)):
        text = f"You return {len(result):,} values, one for each row of `{others[0]}`. {wanted}"
        return seen.cause("other rows", text, rf"(predict|decision)\w*\(.*\b{others[0]}\b", RETURN)
    text, dropping = f"You return {len(result):,} values. {wanted}", r"dropna|drop_duplicates|merge"
    if len(result) < len(good) and seen.has(dropping):
        return seen.cause("rows lost", f"{text} No test row may be dropped.", dropping)
    if len(result) < 20 and seen.has(r"axis="):
        return seen.cause("wrong length", f"{text} Did you work along the other axis?", r"axis=")
    return seen.cause("wrong length", text, RETURN)


def _are_shares(table: np.ndarray) -> bool:
    return is_numeric(table) and table.min() >= 0 and np.allclose(table.sum(axis=1), 1, atol=1e-4)


def wrong_values(seen: Evidence) -> Cause | None:
    """For a result of the right shape."""
    result, kind = seen.result, seen.practice.kind
    if is_numeric(result) and (missing := np.sum(~np.isfinite(result))):
        what = "NaN" if np.isnan(result).any() else "infinite"
        text = f"{missing:,} of your {result.size:,} values are {what}."
        if what == "NaN" and missing < result.size:
            text += (
                " Some rows have a gap, or a value that training never saw: they need a fallback."
            )
        return seen.cause("not a number", text, r"\.(map|reindex|merge)\(", r"log\(", RETURN)
    values = np.unique(result)
    if kind == "labels" and (cause := _wrong_labels(seen, values)):
        return cause
    if kind != "labels" and not is_numeric(result):
        text = f"You return text, such as {_listed(values[:1])}, where numbers are wanted."
        return seen.cause("text for numbers", text, PREDICT, RETURN)
    if len(values) == 1 and len(np.unique(seen.good)) > 1:
        text = f"Your result is {_listed(values)} for every row, so it tells no row from another."
        if kind == "labels" and seen.has(r"[<>]"):
            return seen.cause("one constant", f"{text} Can your threshold be crossed?", r"[<>]")
        if seen.has(r"\.fit\(|@") and seen.has(
            r"(?i)alpha|lam|\bC\b|penal|smooth|scal|std|SV[CM]|Lasso"
        ):
            text += " Is a penalty or smoothing far too strong for the scale of the features, or "
            text += "are the test rows not scaled as the training rows were?"
        return seen.cause("one constant", text)
    if kind in ("ranking", "probabilities") and len(values) == 2 < len(np.unique(seen.good)):
        want = "a probability" if kind == "probabilities" else "a score that ranks it"
        text = f"Your result has only two values, as class labels do. Each row needs {want}."
        if seen.has(f"{PREDICT}|[<>]|round|sign") or set(values) <= {-1, 0, 1}:
            if _is_only_sure(seen):
                return None
            return seen.cause("labels for scores", text, PREDICT, r"[<>]|round|sign", RETURN)
    if kind == "probabilities" and (values[0] < -1e-9 or values[-1] > 1 + 1e-9):
        text = f"Your values run from {values[0]:.3g} to {values[-1]:.3g}"
        text += ", and a probability is between 0 and 1."
        if values[0] >= 0 and 50 < values[-1] <= 100 and seen.has(r"\b100\b"):
            return seen.cause("percentages", f"{text} These are percentages.", r"\b100\b")
        return seen.cause("not probabilities", text, MARGINS, RETURN)
    return None


def _is_only_sure(seen: Evidence) -> bool:
    """An unpruned tree, or a single neighbour, gives probabilities that are all 0 or 1."""
    if not seen.has(PROBABILITIES) or seen.has(PREDICT):
        return False
    return seen.has("Tree|Neighbo") or not seen.has(r"[<>]|round|rint|sign\(|argmax|\bint\b")


def _wrong_labels(seen: Evidence, values: np.ndarray) -> Cause | None:
    known = np.unique(seen.good)
    strange = np.array([value not in known.tolist() for value in values[:1000].tolist()])
    # A label that the solution happens never to give is no fault, and seldom the commonest.
    is_rare = np.isin(seen.result, values[:1000][~strange]).mean() > 0.8
    if not strange.any() or (is_rare and np.isfinite(seen.merit)):
        return None
    wanted = f"Each must be one of {_listed(known)}."
    if is_numeric(values) and (values != values.round()).any():
        text = f"You return scores or amounts, such as {_listed(values[-1:])}, and not choices. "
        return seen.cause(
            "scores for labels",
            text + wanted,
            RETURN + r".*\bmax\(",
            MARGINS,
            PROBABILITIES,
            RETURN,
        )
    text = f"Your labels are {_listed(values)}. {wanted}"
    if is_numeric(values) and not is_numeric(known):
        text += " Positions or codes have to be turned back into names."
    elif np.isfinite(seen.merit) and is_numeric(known) and set(values) <= set(np.ravel(seen.truth)):
        return None
    return seen.cause("label coding", text, r"argmax", RETURN)


def _listed(values: np.ndarray) -> str:
    shown = [
        f"{value:.4g}" if is_numeric(values) else f"`{one_line(value.replace('`', ''), 30)}`"
        for value in values[:4].tolist()
    ]
    return ", ".join(shown + ["…"] * (len(values) > 4))
