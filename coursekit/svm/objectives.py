"""The two faces of one problem. Labels are −1 and +1.

Every primal value is at least every feasible dual value, and at the solution they meet.
"""

import numpy as np

from coursekit.svm.checks import check_alpha, check_line
from coursekit.validation import Array, Matrix, checked


@checked(check_line)
def primal_objective(w: Array, b: float, X: Matrix, y: Array, C: float | Array) -> float:
    """P(w, b), which training makes as small as it can. X is n × d, and y is −1 or +1."""
    # mᵢ = yᵢ(w·xᵢ + b)
    margins = y * (X @ w + b)
    # P = ½‖w‖² + C Σ max(0, 1 − mᵢ)
    return float(w @ w / 2 + np.sum(C * np.maximum(0, 1 - margins)))


@checked(check_alpha)
def dual_objective(alpha: Array, K: Array, y: Array) -> float:
    """Σαᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ, to be made large subject to 0 ≤ αᵢ ≤ C and Σαᵢyᵢ = 0."""
    beta = alpha * y
    return float(alpha.sum() - beta @ K @ beta / 2)
