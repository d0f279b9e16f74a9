"""Edits of a call: which function, its arguments, its options, and whether it belongs there."""

import ast
from itertools import combinations
from typing import Any

from autograder.diagnosis.scope import ARRAYS, NP, Offers, Scope, text_of, without

# Names that are taken for one another.
FAMILIES = {
    "extreme": "min max, minimum maximum, argmin argmax, nanmin nanmax, idxmin idxmax, "
    "nanargmin nanargmax, nsmallest nlargest, cummin cummax, fmin fmax",
    "position": "max argmax, min argmin, sort argsort, max idxmax, min idxmin",
    "summary": "sum mean median, nansum nanmean nanmedian, sum cumsum, sum prod, mean max, "
    "sum max, mean min, sum len, count size sum nunique, cumsum cumprod",
    "spread": "std var, nanstd nanvar",
    "missing values": "sum nansum, mean nanmean, median nanmedian, std nanstd, max nanmax, "
    "min nanmin, var nanvar",
    "any or all": "any all",
    "rounding": "floor ceil round, int round",
    "logarithm": "log log2 log10 log1p, log exp",
    "scale": "percentile quantile",
    "start": "zeros ones, zeros_like ones_like, empty zeros",
    "boundary": "bisect_left bisect_right, bisect bisect_left",
    "repeats": "set list, unique sort",
    "function": "append extend, add update, sqrt square, cdf sf pdf ppf, ppf isf, triu tril, "
    "hstack vstack column_stack, dot outer multiply, keys values items, tile repeat, isna notna, "
    "isnull notnull, max maximum, min minimum, loc iloc, pop popleft, eye ones, sin cos, "
    "union intersection difference, ffill bfill, lower upper, transform fit_transform",
}
RELATIVES = [
    (kind, group.split()) for kind, groups in FAMILIES.items() for group in groups.split(", ")
]
REDUCING = "sum mean max min std var argmax argmin any all median norm prod nanmean nansum cumsum"
# Options that are forgotten, with the functions that take them.
OPTIONS = [
    ("axis", REDUCING + " sort argsort softmax logsumexp concatenate average", "axis=0 axis=1"),
    ("broadcast", REDUCING + " logsumexp", "keepdims=True"),
    ("degrees of freedom", "std var nanstd nanvar cov", "ddof=0 ddof=1"),
    ("order", "sorted sort", "reverse=True"),
    ("order", "sort_values rank", "ascending=False"),
    ("ties", "argsort sort_values", "kind='stable'"),
    ("boundary", "searchsorted", "side='right'"),
    ("boundary", "digitize", "right=True"),
    ("type", "array asarray zeros_like ones_like empty_like full_like full", "dtype=float"),
    ("type", "zeros ones array", "dtype=int dtype=bool"),
    ("off by one", "enumerate", "start=1"),
    ("option", "triu tril triu_indices", "k=1"),
]
VALUED_OPTIONS = {"bincount": ["minlength", "weights"], "average": ["weights"]}
NEEDLESS = {
    "absolute value": "abs absolute fabs",
    "power": "sqrt square",
    "logarithm": "log exp",
    "rounding": "int round floor ceil rint",
    "repeats": "set unique",
    "sorting": "sorted sort",
    "order": "reversed flip",
    "copy": "copy",
    "type": "astype",
}


def relatives(name: str, prefix: str) -> Offers:
    for kind, group in RELATIVES:
        yield from ((kind, 1.1, prefix + other, name, other) for other in group if name in group)


def call_edits(node: Any, scope: Scope) -> Offers:
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    args, keywords = node.args, node.keywords
    for a, b in combinations(args[:5], 2):
        swapped = [b if each is a else a if each is b else each for each in args]
        yield "swapped", 1.2, text_of(node, args=swapped)
    for keyword in keywords:
        kinds = [kind for kind, _, options in OPTIONS if f"{keyword.arg}=" in options]
        yield [*kinds, "option"][0], 1.3, text_of(node, keywords=without(keywords, keyword))
    given = {keyword.arg for keyword in keywords}
    options = [
        (kind, 1.3, option)
        for kind, names, listed in OPTIONS
        for option in listed.split()
        if name in names.split()
    ]
    for keyword in VALUED_OPTIONS.get(name, []):
        for other in scope.known_at(node):
            options += [("missing option", 1.8, f"{keyword}={v}") for v in (other, f"len({other})")]
    for kind, cost, option in options:
        keyword, _, value = option.partition("=")
        if keyword not in given:
            added = [*keywords, ast.keyword(keyword, ast.Name(value))]
            yield kind, cost, text_of(node, keywords=added), option
    if name in ("range", "arange") and args:
        yield from _range(node, args)
    elif len(args) > 1:
        yield "option", 2, text_of(node, args=args[:-1])
    yield from _unwrapped(node, name, scope)
    if args and name in ("sum", "mean", "max", "min", "len"):
        yield from _summaries(name, ast.unparse(args[0]), scope.sorts(args[0]), len(args))
    if name in ("max", "argmax") and not keywords and len(args) < 2:  # a best that starts at 0
        values = ast.unparse(args[0] if args else getattr(node.func, "value", node))
        yield "bound", 2, f"{NP}.{name}({NP}.maximum({values}, 0))"
    if name == "float" and "inf" in ast.unparse(node):
        yield "start", 1.5, "0"
    if name == "mean" and isinstance(node.func, ast.Attribute):
        values = ast.unparse(args[0] if args else node.func.value)
        for other in scope.known_at(node, {"vector", "collection"}):
            yield "weights", 2.3, f"{NP}.average({values}, axis=0, weights={other})", other
    if name == "sort" and not args and isinstance(node.func, ast.Attribute):
        yield "in place", 1, text_of(node, func=ast.Name("sorted"), args=[node.func.value])


def _range(node: Any, args: list[ast.expr]) -> Offers:
    if len(args) == 1:
        yield "off by one", 1.3, text_of(node, args=[ast.Constant(1), *args])
        end = ast.BinOp(args[0], ast.Add(), ast.Constant(1))
        yield "off by one", 1.4, text_of(node, args=[ast.Constant(1), end])
    elif len(args) == 2:
        is_one = ast.unparse(args[0]) == "1"
        yield "off by one" if is_one else "range", 1.5, text_of(node, args=args[1:])
    for step in (ast.Add(), ast.Sub()) if len(args) > 1 else ():
        moved = [ast.BinOp(end, step, ast.Constant(1)) for end in args[:2]]
        yield "off by one", 1.5, text_of(node, args=moved + args[2:])


def _unwrapped(node: Any, name: str, scope: Scope) -> Offers:
    """The call left out, or with its closing bracket elsewhere."""
    kind = next((kind for kind, names in NEEDLESS.items() if name in names.split()), "extra step")
    inners = list(node.args[:2])
    if isinstance(node.func, ast.Attribute) and scope.sorts(node.func.value) != {"other"}:
        inners.append(node.func.value)
    for inner in inners:
        if not isinstance(inner, ast.Starred):
            yield kind, 1.9 if kind == "extra step" else 1.4, ast.unparse(inner), name
    match node:
        case ast.Call(_, [ast.BinOp(left, op, right), *rest]):
            first, second = text_of(node, args=[left, *rest]), text_of(node, args=[right, *rest])
            for pair in ((ast.Name(first), right), (left, ast.Name(second))):
                yield "brackets", 1.4, ast.unparse(ast.BinOp(pair[0], op, pair[1]))
            yield "brackets", 1.8, ast.unparse(ast.BinOp(ast.Name(first), op, ast.Name(second)))
        case ast.Call(ast.Attribute(ast.BinOp(left, op, right), method)):
            last = ast.Name(text_of(node, func=ast.Attribute(right, method)))
            yield "brackets", 1.4, ast.unparse(ast.BinOp(left, op, last))
    match node:
        case ast.Call(outer, [ast.Call(inner, [_]) as call]):
            turned = ast.Call(inner, [ast.Call(outer, call.args, node.keywords)], call.keywords)
            yield "order of steps", 1.8, ast.unparse(turned)


def _summaries(name: str, inner: str, sorts: set[str], count: int) -> Offers:
    if count == 1 and name != "len":
        others = {"sum": "mean", "max": "argmax", "min": "argmin"}
        if name in others:
            kind = "summary" if name == "sum" else "position"
            yield kind, 1.5, f"{NP}.{others[name]}(list({inner}))"
    elif name == "len" and sorts & ARRAYS:
        yield "axis", 1.4, f"({inner}).shape[-1]"
        yield "summary", 1.6, f"({inner}).size"
