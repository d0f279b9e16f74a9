"""Small edits of a definition, the likeliest slips first.

    for edit in edits_of(definition):
        with edit.applied():
            namespace = program.namespace(definition)

Edited code may do anything, so run it only through `isolation.isolated`.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from autograder.diagnosis.additions import additions
from autograder.diagnosis.expression_edits import replacements
from autograder.diagnosis.program import Definition
from autograder.diagnosis.scope import Change, Scope, Sorts, slots
from autograder.diagnosis.statement_edits import block_edits

REPEATED = 0.2  # what the same slip in several places costs, beyond the slip in one


@dataclass(eq=False, slots=True)
class Edit:
    kind: str  # one of `slips.SLIPS`
    cost: float  # 1 for the commonest slips, up to 4 for far-fetched ones
    definition: Definition
    lines: tuple[int, ...]
    changes: tuple[Change, ...]

    @contextmanager
    def applied(self) -> Iterator[None]:
        """The tree is changed in place, since copying it would take longer than trying it."""
        undo = []
        try:
            for holder, key, new in self.changes:
                old = holder[key]
                undo.append((holder, key, old))
                holder[key] = _parsed(new, old) if isinstance(new, str) else new
            yield
        finally:
            for holder, key, old in undo[::-1]:
                holder[key] = old


def edits_of(definition: Definition, sorts: Sorts | None = None, adding: bool = True) -> list[Edit]:
    """`sorts` says what each expression was seen to be. `adding` supplies what may be missing."""
    edits, alike = [], defaultdict[Any, list[Edit]](list)
    for scope, holder, key, node in slots(definition.tree, Scope(definition.tree, sorts or {})):
        if isinstance(node, list):
            for kind, cost, lines, changes in block_edits(node, holder, scope):
                edits.append(Edit(kind, cost, definition, lines, changes))
            continue
        old = ast.unparse(node)
        offered = {old}
        added = additions(node, old, scope) if adding else ()
        for kind, cost, new, *label in (*replacements(node, scope), *added):
            if new not in offered:
                offered.add(new)
                edit = Edit(kind, cost, definition, (node.lineno,), ((holder, key, new),))
                edits.append(edit)
                alike[(kind, *label) if label else (old, new)].append(edit)
    edits += [_together(group) for same in alike.values() for group in _groups(same)]
    return sorted(edits, key=lambda edit: edit.cost)


def _groups(same: list[Edit]) -> Iterator[tuple[Edit, ...]]:
    """A slip is often made twice, on a whole line, or everywhere."""
    if len(same) < 2:
        return
    lines = sorted({edit.lines for edit in same})
    groups = [tuple(same), *(tuple(e for e in same if e.lines == line) for line in lines)]
    groups += combinations(same, 2) if len(same) <= 4 and same[0].cost <= 2 else []
    yield from (group for group in dict.fromkeys(groups) if len(group) > 1)


def _together(group: tuple[Edit, ...]) -> Edit:
    lines = tuple(sorted({line for edit in group for line in edit.lines}))
    changes = tuple(change for edit in group for change in edit.changes)
    cost = max(edit.cost for edit in group) + REPEATED
    return Edit(group[0].kind, cost, group[0].definition, lines, changes)


def _parsed(text: str, old: ast.expr) -> ast.expr:
    tree: Any
    if isinstance(getattr(old, "ctx", None), ast.Store):
        tree = ast.parse(f"{text} = 0")
        return tree.body[0].targets[0]
    tree = ast.parse(f"_[{text}]", mode="eval")  # only here is a slice an expression
    return tree.body.slice
