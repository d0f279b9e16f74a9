"""Chapter 5's explorers: losses, margins, kernels, SMO and the C/γ grid."""

from coursekit.widgets.support_vector_machines.boundaries import smo_explorer, svm_explorer
from coursekit.widgets.support_vector_machines.grid import svm_grid_explorer
from coursekit.widgets.support_vector_machines.margins import loss_explorer, margin_explorer

__all__ = ["loss_explorer", "margin_explorer", "smo_explorer", "svm_explorer", "svm_grid_explorer"]
