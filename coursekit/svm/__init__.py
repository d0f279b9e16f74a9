"""Support vector machines: minimise ½‖w‖² + C Σ hinge loss, with a free intercept."""

from coursekit.svm.dual import intercept, smo, smo_steps
from coursekit.svm.grid import SVMGrid, coarse_to_fine, svm_grid
from coursekit.svm.kernel import KernelSVM
from coursekit.svm.linear import LinearSVM, method_of_multipliers, subgradient_descent
from coursekit.svm.lockstep import smo_in_lockstep
from coursekit.svm.objectives import dual_objective, primal_objective

__all__ = [
    "KernelSVM",
    "LinearSVM",
    "SVMGrid",
    "coarse_to_fine",
    "dual_objective",
    "intercept",
    "method_of_multipliers",
    "primal_objective",
    "smo",
    "smo_in_lockstep",
    "smo_steps",
    "subgradient_descent",
    "svm_grid",
]
