"""Each algorithm beside its peer, on the bundled data and on ten times as much."""

import importlib
import pkgutil

from benchmarks import pairs
from benchmarks.compare import measure


def report(scale: int, only: str = "") -> bool:
    """Targets hold for the bundled size. At any size the results must be as good."""
    holds = True
    print("| Work | Peer | Ours, s | Peer, s | Peer / ours | Target | Quality |")
    print("|---|---|---|---|---|---|---|")
    for module in pkgutil.iter_modules(pairs.__path__):
        if only not in module.name:
            continue
        for pair in importlib.import_module(f"{pairs.__name__}.{module.name}").pairs(scale):
            timing = measure(pair)
            ratio = timing.theirs / timing.ours
            met = ratio >= pair.target
            target = f"{pair.target:g}{'' if met else ', missed'}" if scale == 1 else ""
            quality = timing.evidence + ("" if timing.as_good else " (worse)")
            cells = [
                pair.work,
                pair.peer,
                f"{timing.ours:.3g}",
                f"{timing.theirs:.3g}",
                f"{ratio:.2f}",
                target,
                quality,
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
            holds &= timing.as_good and (met or scale > 1)
    return holds
