"""The area under the ROC curve of a million simulated scores."""

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.compare import Pair
from coursekit.metrics import roc_auc


def pairs(scale: int) -> list[Pair]:
    rng = np.random.default_rng(0)
    y = (rng.random(1_000_000 * scale) < 0.117).astype(int)  # the bank data's base rate
    scores = rng.normal(y, 1)
    return [
        Pair(
            work=f"AUC of {len(y):,} scores",
            peer="roc_auc_score",
            ours=lambda: roc_auc(y, scores),
            theirs=lambda: roc_auc_score(y, scores),
            quality=lambda ours, theirs: (
                abs(ours - theirs) < 1e-9,
                f"AUC {ours:.6f} against {theirs:.6f}",
            ),
            target=1.5,
        )
    ]
