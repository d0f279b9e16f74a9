"""Edits of arithmetic, its brackets, and comparisons."""

import ast
from typing import Any

from autograder.diagnosis.scope import NP, NUMERIC, Offers, Scope, text_of

OPERATORS: dict[type, list[tuple[str, float, type]]] = {
    ast.Add: [("sign", 1, ast.Sub), ("operator", 1.5, ast.Mult)],
    ast.Sub: [("sign", 1, ast.Add), ("operator", 2.2, ast.Div), ("operator", 2.2, ast.Mult)],
    ast.Mult: [
        ("inverse", 1, ast.Div),
        ("product", 1, ast.MatMult),
        ("operator", 1.2, ast.Pow),
        ("operator", 1.5, ast.Add),
    ],
    ast.Div: [
        ("inverse", 1, ast.Mult),
        ("division", 1, ast.FloorDiv),
        ("operator", 1.5, ast.Sub),
        ("operator", 1.5, ast.Mod),
    ],
    ast.FloorDiv: [("division", 1, ast.Div), ("operator", 1, ast.Mod)],
    ast.Mod: [("operator", 1, ast.FloorDiv)],
    ast.Pow: [("operator", 1.2, ast.Mult)],
    ast.MatMult: [("product", 1, ast.Mult)],
    ast.BitXor: [("operator", 1, ast.Pow)],
    ast.BitAnd: [("logic", 1, ast.BitOr)],
    ast.BitOr: [("logic", 1, ast.BitAnd)],
}
COMPARISONS = {  # the same but for equality, and those that point the other way
    ast.Lt: (ast.LtE, ast.Gt, ast.GtE),
    ast.LtE: (ast.Lt, ast.GtE, ast.Gt),
    ast.Gt: (ast.GtE, ast.Lt, ast.LtE),
    ast.GtE: (ast.Gt, ast.LtE, ast.Lt),
}
OTHER_TESTS: dict[type, list[type]] = {
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE, ast.Gt, ast.Lt],
    ast.NotEq: [ast.Eq, ast.Gt, ast.Lt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot, ast.Eq],
    ast.IsNot: [ast.Is, ast.NotEq],
}


def arithmetic(node: Any, scope: Scope) -> Offers:
    left, op, right = node.left, node.op, node.right
    for kind, cost, other in OPERATORS.get(type(op), []):
        yield kind, cost, text_of(node, op=other()), type(op), other
    swaps = {ast.Sub: "sign", ast.Div: "inverse", ast.MatMult: "swapped", ast.Pow: "swapped"}
    if kind := swaps.get(type(op), "" if scope.sorts(node) & NUMERIC else "swapped"):
        yield kind, 1, text_of(node, left=right, right=left), type(op)
    if isinstance(left, ast.BinOp):
        inner = ast.BinOp(left.right, op, right)
        yield "brackets", 1.1, text_of(left, right=inner)
        if isinstance(left.left, ast.BinOp):
            inner = ast.BinOp(ast.BinOp(left.left.right, left.op, left.right), op, right)
            yield "brackets", 1.3, text_of(left.left, right=inner)
    if isinstance(right, ast.BinOp):
        yield "brackets", 1.1, text_of(right, left=ast.BinOp(left, op, right.left))
        if isinstance(deep := right.left, ast.BinOp):
            first = ast.BinOp(ast.BinOp(left, op, deep.left), deep.op, deep.right)
            yield "brackets", 1.3, text_of(right, left=first)
    if isinstance(left, ast.BinOp) and isinstance(right, ast.BinOp):
        middle = ast.BinOp(left.right, op, right.left)
        yield "brackets", 1.4, text_of(right, left=ast.BinOp(left.left, left.op, middle))
    if isinstance(left, ast.Call) and left.args:  # f(a) ** 2 for f(a ** 2)
        inside = ast.BinOp(left.args[0], op, right)
        yield "brackets", 1.4, text_of(left, args=[inside, *left.args[1:]])
    if isinstance(left, ast.Call) and isinstance(method := left.func, ast.Attribute):
        inside = ast.BinOp(method.value, op, right)
        yield "brackets", 1.4, text_of(left, func=ast.Attribute(inside, method.attr))
    is_sum = isinstance(op, ast.Add | ast.Sub)
    for kept, dropped in ((left, right), (right, left)):
        kind = "extra term" if is_sum else "power" if isinstance(op, ast.Pow) else "extra factor"
        if is_sum and ast.unparse(dropped) == "1":
            is_whole = "real" not in scope.sorts(node)
            is_complement = dropped is left and isinstance(op, ast.Sub)
            kind = "complement" if is_complement else "off by one" if is_whole else kind
        yield kind, 1.2 if kind in ("off by one", "complement") else 1.7, ast.unparse(kept)
    if isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub) == is_sum:
        yield "extra term" if is_sum else "extra factor", 1.9, ast.unparse(left.left)
    for side, one, other in (("left", left, right), ("right", right, left)) if is_sum else ():
        if "matrix" in scope.sorts(other) and scope.sorts(one) & {"number", "vector"}:
            eye = f"({ast.unparse(one)}) * {NP}.eye(len({ast.unparse(other)}))"
            yield "identity", 1.9, text_of(node, **{side: ast.Name(f"({eye})")})
    if isinstance(op, ast.Add) and "vector" in scope.sorts(left) & scope.sorts(right):
        yield "joining", 1.9, f"[*({ast.unparse(left)}), *({ast.unparse(right)})]"
    if "collection" in scope.sorts(left):
        array = ast.Name(f"{NP}.array({ast.unparse(left)})")
        yield "list arithmetic", 1.6, text_of(node, left=array), "array"
    if isinstance(op, ast.Mult) and isinstance(left, ast.List) and len(left.elts) == 1:
        rows = f"[{ast.unparse(left.elts[0])} for _ in range({ast.unparse(right)})]"
        yield "shared rows", 1, rows, "rows"
    if isinstance(op, ast.Mult | ast.MatMult) and "vector" in scope.sorts(left):
        yield "product", 2, f"{NP}.outer({ast.unparse(left)}, {ast.unparse(right)})"
    if isinstance(op, ast.Pow) and "matrix" in scope.sorts(left):
        power = f"{NP}.linalg.matrix_power({ast.unparse(left)}, {ast.unparse(right)})"
        yield "product", 1.5, power, "power"


def comparison(node: Any) -> Offers:
    for n, op in enumerate(node.ops):
        others = [("comparison", 1.2, other) for other in OTHER_TESTS.get(type(op), [])]
        if type(op) in COMPARISONS:
            edge, *opposites = COMPARISONS[type(op)]
            others = [("boundary", 1, edge), *(("direction", 1, each) for each in opposites)]
            others += [("comparison", 1.6, ast.Eq), ("comparison", 1.6, ast.NotEq)]
        for kind, cost, other in others:
            ops = [*node.ops[:n], other(), *node.ops[n + 1 :]]
            yield kind, cost, text_of(node, ops=ops), type(op), other
    if ast.unparse(node.comparators[0]).endswith(("nan", "NaN", "nan')", "None")):
        left = f"({ast.unparse(node.left)})"
        yield from (("NaN test", 1, f"{left} {sign} {left}", sign) for sign in ("==", "!="))
