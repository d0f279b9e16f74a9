"""Edits of a block: the order and indentation of its statements, and what each does."""

import ast
import copy
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from autograder.diagnosis.operator_edits import OPERATORS
from autograder.diagnosis.scope import Change, Scope, is_idle, without

WHOLE = slice(None)
LOOPS = ast.For | ast.While
Block = list[ast.stmt]
BlockEdits = Iterator[tuple[str, float, tuple[int, ...], tuple[Change, ...]]]


def block_edits(block: Block, owner: ast.AST, scope: Scope) -> BlockEdits:
    """Each as the kind of slip, its cost, its lines and its changes."""
    for n, statement in enumerate(block):
        before, after, line = block[:n], block[n + 1 :], (statement.lineno,)
        for kind, cost, instead in _rewritten(statement, owner, scope):
            yield kind, cost, line, (_holding(block, before + instead + after),)
        if is_idle(statement):
            continue
        for m in range(n + 1, min(n + 4, len(block))):
            passed, rest = block[n + 1 : m + 1], block[m + 1 :]
            lines, cost = (*line, block[m].lineno), 1.3 + 0.1 * len(passed)
            yield (
                "statement order",
                cost,
                lines,
                (_holding(block, [*before, *passed, statement, *rest]),),
            )
            if len(passed) > 1:
                moved = [*before, block[m], *block[n:m], *rest]
                yield "statement order", cost, lines, (_holding(block, moved),)
        if isinstance(statement, LOOPS | ast.If):
            yield from _indented(block, n, statement)
    if isinstance(owner, ast.FunctionDef):
        for a, b in combinations(owner.args.args[:6], 2):
            swapped = [b if x is a else a if x is b else x for x in owner.args.args]
            yield "parameters", 2, (owner.lineno,), ((owner.args.args, WHOLE, swapped),)


def _holding(block: Block, statements: Block) -> Change:
    return block, WHOLE, statements or _parse("pass")


def _parse(text: str) -> Block:
    return ast.parse(text).body


def _indented(block: Block, n: int, compound: Any) -> BlockEdits:
    """Statements moved out of the loop or `if` at block[n], or into it."""
    before, after = block[:n], block[n + 1 :]
    is_loop = isinstance(compound, LOOPS)
    for body in filter(None, (compound.body, compound.orelse)):
        for count in range(1, min(len(body), 3) + 1):
            moved = body[-count:]
            kind = "early return" if is_loop and isinstance(moved[0], ast.Return) else "indentation"
            changes = (
                _holding(body, body[:-count]),
                _holding(block, [*before, compound, *moved, *after]),
            )
            yield kind, 1 if count == 1 else 1.5, (moved[0].lineno,), changes
        if after:
            changes = _holding(body, [*body, after[0]]), _holding(block, without(block, after[0]))
            yield "indentation", 1.3, (after[0].lineno,), changes
    body = compound.body
    for statement in body if is_loop else []:
        if isinstance(statement, ast.Assign):
            hoisted = _holding(block, [*before, statement, compound, *after])
            changes = _holding(body, without(body, statement)), hoisted
            yield "reset in loop", 1.3, (statement.lineno,), changes
    for statement in before[-4:] if is_loop else []:
        if isinstance(statement, ast.Assign):
            yield "not reset", 1.6, (statement.lineno,), (_holding(body, [statement, *body]),)


def _rewritten(node: ast.stmt, owner: ast.AST, scope: Scope) -> Iterator[tuple[str, float, Block]]:
    """What may have been meant in place of one statement."""
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [_, *_] as shown)):
            yield "printed", 1, _parse(f"return {', '.join(map(ast.unparse, shown))}")
        case ast.Expr() if is_idle(node):
            return
        case ast.Expr(value):
            yield "no return", 1, _parse(f"return {ast.unparse(value)}")
            names = [n.id for n in ast.walk(value) if isinstance(n, ast.Name)]
            for name in dict.fromkeys(filter(scope.variables.__contains__, names)):
                yield "result dropped", 1.2, _parse(f"{name} = {ast.unparse(value)}")
        case ast.AugAssign(target, op, value):
            left, right = ast.unparse(target), ast.unparse(value)
            yield "accumulating", 1.2, _parse(f"{left} = {right}")
            yield "in place", 1.4, _parse(f"{left} = {ast.unparse(ast.BinOp(target, op, value))}")
            for kind, cost, other in OPERATORS.get(type(op), []):
                yield kind, cost, [_changed(node, op=other())]
        case ast.Assign([ast.Name() | ast.Subscript() | ast.Attribute() as target], value):
            for sign in "+-*":
                text = f"{ast.unparse(target)} {sign}= {ast.unparse(value)}"
                yield "overwriting", 1.1 if sign == "+" else 1.5, _parse(text)
            if isinstance(value, ast.Call):
                yield "in place", 1.6, _parse(ast.unparse(value))
        case ast.Assign([_, _, *_] as targets, value):
            each = (f"{ast.unparse(target)} = {ast.unparse(value)}" for target in targets)
            yield "copy", 1.2, _parse("\n".join(each))
        case ast.Return(ast.Call(ast.Name(name)) as error) if name.endswith("Error"):
            yield "not raised", 1, _parse(f"raise {ast.unparse(error)}")
        case ast.Break() | ast.Continue() | ast.Pass():
            yield from (("loop exit", 1.2, _parse(word)) for word in ("break", "continue", "pass"))
        case ast.If(test, body, orelse):
            yield "extra condition", 1.8, orelse
            yield "extra condition", 1.9, body
            if not orelse:
                yield "once only", 1.4, [ast.copy_location(ast.While(test, body, []), node)]
                yield "loop exit", 2.2, [_changed(node, body=body + _parse("break"))]
                yield "loop exit", 2.2, [_changed(node, body=body + _parse("continue"))]
            else:
                yield "branches", 1.6, [_changed(node, orelse=[]), *orelse]
        case ast.For(target, _, body):
            for name in (n.id for n in ast.walk(target) if isinstance(n, ast.Name)):
                for condition in scope.conditions(name, node):
                    guard = _parse(f"if not ({condition}): continue")
                    yield "condition", 2.9, [_changed(node, body=guard + body)]
                    stop = _parse(f"if {condition}: break")
                    yield "loop exit", 3, [_changed(node, body=body + stop)]
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) and not is_idle(node):
        yield "extra statement", 2, []
        yield from _completed(node, owner, scope)
    if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr | ast.Return):
        for a, b in combinations(_variables_in(node, scope)[:6], 2):
            yield "swapped", 1.8, [_exchanged(node, a, b)]


def _completed(node: Any, owner: ast.AST, scope: Scope) -> Iterator[tuple[str, float, Block]]:
    """The statement with a twin for the other direction, or under a condition."""
    target = getattr(node, "targets", [getattr(node, "target", node)])[0]
    if not isinstance(target, ast.Name):
        for a, b in combinations(_variables_in(node, scope)[:5], 2):
            yield "symmetry", 2.4, [node, _exchanged(node, a, b)]
    if isinstance(owner, LOOPS):
        for name in scope.known_at(node, {"flag"}):
            for test in (name, f"not {name}"):
                guarded: Any = _parse(f"if {test}: pass")[0]
                yield "condition", 2.8, [_changed(guarded, body=[node])]
        if node is owner.body[-1]:
            for name in scope.known_at(node, {"whole"}):
                yield "not updated", 2.7, [node, *_parse(f"{name} += 1")]


def _variables_in(node: ast.stmt, scope: Scope) -> list[str]:
    names = (n.id for n in ast.walk(node) if isinstance(n, ast.Name))
    return list(dict.fromkeys(filter(scope.variables.__contains__, names)))


def _changed(node: Any, **fields: Any) -> ast.stmt:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _exchanged(node: ast.stmt, a: str, b: str) -> ast.stmt:
    (twin,) = _parse(ast.unparse(node))
    for name in ast.walk(twin):
        if isinstance(name, ast.Name):
            name.id = {a: b, b: a}.get(name.id, name.id)
    return twin
