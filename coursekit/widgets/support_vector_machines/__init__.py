"""Explorers for chapter 5: support vector machines."""

from coursekit.widgets.support_vector_machines.loss import loss_explorer
from coursekit.widgets.support_vector_machines.margin import margin_explorer
from coursekit.widgets.support_vector_machines.smo import smo_explorer
from coursekit.widgets.support_vector_machines.svm import svm_explorer
from coursekit.widgets.support_vector_machines.svm_grid import svm_grid_explorer

__all__ = ["loss_explorer", "margin_explorer", "smo_explorer", "svm_explorer", "svm_grid_explorer"]
