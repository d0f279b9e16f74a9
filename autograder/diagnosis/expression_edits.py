"""What may have been meant in place of an expression: (kind of slip, cost, text, label).

Edits with one label, or with none and the same texts, are also tried together.
"""

import ast
from itertools import combinations
from typing import Any

from autograder.diagnosis.call_edits import call_edits, relatives
from autograder.diagnosis.operator_edits import arithmetic, comparison
from autograder.diagnosis.scope import NP, NUMERIC, Offers, Scope, text_of, without


def replacements(node: ast.expr, scope: Scope) -> Offers:
    """Edits of what is written."""
    match node:
        case ast.BinOp():
            yield from arithmetic(node, scope)
        case ast.Compare():
            yield from comparison(node)
        case ast.BoolOp(op, values):
            yield "logic", 1, text_of(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
            for value in values:
                yield "extra condition", 1.8, text_of(node, values=without(values, value))
        case ast.UnaryOp(op, operand):
            yield "sign" if isinstance(op, ast.USub) else "negation", 1, ast.unparse(operand)
        case ast.IfExp(_, body, orelse):
            yield "negation", 1.2, text_of(node, body=orelse, orelse=body)
            yield from (("extra condition", 2, ast.unparse(part)) for part in (body, orelse))
        case ast.Call():
            yield from call_edits(node, scope)
        case ast.Constant(value):
            yield from _constant(node, value, scope)
        case ast.Name(name, context):
            yield from relatives(name, "") if name not in scope.variables else []
            for other in scope.known_at(node) if name in scope.variables else []:
                theirs, ours = scope.variables[other], scope.variables[name]
                cost = 1.4 if other in scope.unused else 1.7 if ours == theirs else 2.2
                yield "variable", cost + 0.5 * isinstance(context, ast.Store), other
        case ast.Attribute(value, name):
            yield from relatives(name, f"({ast.unparse(value)}).")
            if name == "T":
                yield "transpose", 1, ast.unparse(value)
            elif name == "inf":
                yield "start", 1.5, "0"
            elif ast.unparse(value) == "self":
                yield from (("variable", 1.7, other) for other in scope.known_at(node))
        case ast.Subscript():
            yield from _subscript(node, scope)
        case ast.Slice(lower, upper, step):
            yield "slice", 1.3, text_of(node, lower=upper, upper=lower)
            for end in ("lower", "upper", "step"):
                yield "slice", 1.5, text_of(node, **{end: None})
            yield from [("slice", 1.8, text_of(node, lower=ast.Constant(1)))] * (not lower)
            yield from [("slice", 1.8, text_of(node, upper=ast.Constant(-1)))] * (not upper)
            yield from [("order", 1.8, text_of(node, step=ast.Constant(-1)))] * (not step)
        case ast.List([ast.Constant(), ast.Starred(rest) as star]):
            yield "ends", 2, f"[*({ast.unparse(rest)})[-1:], {ast.unparse(star)}]"
        case ast.Tuple(items) | ast.List(items) if len(items) <= 6:
            is_index = isinstance(scope.parents[node], ast.Subscript)
            for a, b in combinations(items, 2):
                text = text_of(node, elts=[b if x is a else a if x is b else x for x in items])
                yield "indices" if is_index else "swapped", 1.1, text
        case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
            yield from _comprehension(node, scope)


def _constant(node: ast.expr, value: Any, scope: Scope) -> Offers:
    parent = scope.parents[node]
    if isinstance(value, bool):
        yield "option" if isinstance(parent, ast.keyword) else "negation", 1.2, str(not value)
    elif isinstance(value, str):
        others = {"left": "right", "right": "left", "inf": "0", "-inf": "0", "min": "max"}
        yield from [("option", 1.2, repr(others.get(value)))] * (value in others)
    elif isinstance(value, int | float):
        kind = _role(parent, node, value)
        for other in (value + 1, value - 1):
            yield kind, 1 if kind == "axis" else 1.3, str(other)
        kind = "constant" if kind == "off by one" else kind
        for other in (0, 1, 2, 0.5, -value, value * 2, value / 2):
            yield from [(kind, 1.8, str(other))] * (other != value)
        if kind == "start":
            yield from ((kind, 1.6, f"float('{sign}inf')") for sign in "-+")
        for name in scope.known_at(node):
            yield "fixed number", 1.5 if name in scope.unused else 2.3, name
        for name in scope.known_at(node, NUMERIC) if not isinstance(parent, ast.BinOp) else []:
            yield "factor", 2.6, f"{value} * {name}"


def _role(parent: ast.AST, node: ast.expr, value: float) -> str:
    match parent:
        case ast.keyword("axis") | ast.Subscript(ast.Attribute(_, "shape")):
            return "axis"
        case ast.Call(ast.Attribute(_, "sum" | "mean" | "max" | "min" | "argmax" | "argmin")):
            return "axis"
        case ast.keyword():
            return "option"
        case ast.Assign([ast.Name()]) | ast.List([_]):
            return "start"
        case ast.Subscript():
            return "index"
        case ast.BinOp(_, ast.Pow(), exponent) if exponent is node:
            return "power"
        case ast.Slice() | ast.Call(ast.Name("range") | ast.Attribute(_, "arange")):
            return "off by one"
        case ast.BinOp(_, ast.Add() | ast.Sub()) if value == 1:
            return "off by one"
    return "constant"


def _subscript(node: Any, scope: Scope) -> Offers:
    value, index = ast.unparse(node.value), ast.unparse(node.slice).strip()
    if isinstance(node.value, ast.Subscript):
        outer = ast.unparse(node.value.value)
        yield "indices", 1.1, f"{outer}[{index}][{ast.unparse(node.value.slice)}]"
    if not isinstance(node.slice, ast.Tuple):
        yield from [("indices", 1.3, f"({value})[:, {index}]")] * (
            "matrix" in scope.sorts(node.value)
        )
    elif len(parts := node.slice.elts) == 2 and isinstance(parts[0], ast.Slice):
        rows = f"{NP}.arange(len({value}))"
        yield "paired indices", 1.8, f"({value})[{rows}, {ast.unparse(parts[1])}]"
    if isinstance(node.ctx, ast.Load):
        if isinstance(node.slice, ast.Slice):
            yield "order" if index == "::-1" else "slice", 1.4, value
        else:
            yield "extra selection", 1.9, value
    if isinstance(node.slice, ast.Constant) and node.slice.value == 0:
        yield "index", 1.4, f"({value})[-1]"


def _comprehension(node: Any, scope: Scope) -> Offers:
    for loop in node.generators:
        tests: list[Any] = [("extra condition", 1.8, [])] * bool(loop.ifs)
        names = [n.id for n in ast.walk(loop.target) if isinstance(n, ast.Name)]
        for test in (t for name in names for t in scope.conditions(name, node)):
            tests.append(("condition", 2.9, [*loop.ifs, ast.Name(test)]))
        for kind, cost, ifs in tests:
            changed = ast.comprehension(loop.target, loop.iter, ifs, 0)
            loops = [changed if each is loop else each for each in node.generators]
            yield kind, cost, text_of(node, generators=loops)
    if isinstance(node, ast.SetComp):
        yield "repeats", 1.8, ast.unparse(ast.ListComp(node.elt, node.generators))
