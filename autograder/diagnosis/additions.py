"""Edits that supply something which was left out of an expression."""

import ast

from autograder.diagnosis.scope import ARRAYS, NP, NUMERIC, Offers, Scope

# What may be missing around an expression of these sorts.
WRAPPERS: list[tuple[set[str], str, float, list[str]]] = [
    (NUMERIC, "sign", 1.6, ["-{}"]),
    (NUMERIC, "absolute value", 1.6, ["abs({})"]),
    ({"whole"}, "off by one", 1.6, ["{} + 1", "{} - 1"]),
    ({"flag"}, "negation", 1.5, ["not {}", "~{}"]),
    ({"matrix"}, "transpose", 1.5, ["{}.T"]),
    (ARRAYS | {"collection"}, "copy", 1.5, ["{}.copy()"]),
    (ARRAYS, "reduction", 1.8, ["{}.sum()", "{}.mean()", "{}.max()", "{}.min()"]),
    ({"matrix"}, "reduction", 2, ["{}.sum(axis=0)", "{}.sum(axis=1)", "{}.mean(axis=0)"]),
    ({"vector"}, "broadcast", 1.6, ["{}[:, None]"]),
    ({"matrix"}, "broadcast", 2, ["{}.ravel()"]),
    (ARRAYS, "type", 1.8, ["{}.astype(float)", "{}.astype(int)"]),
    (ARRAYS, "mask", 1.8, ["{}.astype(bool)"]),
    ({"real"}, "type", 2, ["int({})"]),
    ({"collection"}, "type", 2, [NP + ".array({})", "list({})"]),
    ({"collection"}, "repeats", 1.8, ["set({})"]),
    ({"vector"}, "repeats", 2, [NP + ".unique({})"]),
    (ARRAYS | {"collection"}, "order", 1.8, ["{}[::-1]"]),
    ({"collection"}, "sorting", 1.8, ["sorted({})"]),
    ({"vector"}, "sorting", 2, [NP + ".sort({})"]),
    ({"vector", "collection"}, "ends", 2.2, ["{}[1:]", "{}[:-1]"]),
    (NUMERIC, "complement", 2, ["1 - {}"]),
    ({"real"}, "inverse", 2, ["1 / {}"]),
    (NUMERIC, "power", 2, ["{} ** 2", "{} ** 0.5"]),
    (NUMERIC, "factor", 2.1, ["2 * {}", "{} / 2"]),
    ({"real"}, "scale", 2.4, ["100 * {}", "{} / 100"]),
    (NUMERIC, "logarithm", 2.3, [NP + ".log({})", NP + ".exp({})"]),
    (NUMERIC, "bound", 2.4, [NP + ".maximum({}, 0)", NP + ".minimum({}, 1)"]),
    (NUMERIC, "zero", 2.4, [NP + ".maximum({}, 1)"]),
    ({"real"}, "zero", 2.4, [NP + ".nan_to_num({})"]),
    ({"real"}, "term", 2.5, ["{} + 1", "{} - 1"]),
    ({"real"}, "rounding", 2.4, [NP + ".ceil({})", NP + ".floor({})", NP + ".round({})"]),
    (ARRAYS, "normalising", 2.4, ["{0} / {0}.sum()"]),
    ({"matrix"}, "normalising", 2.5, ["{0} / {0}.sum(axis=1, keepdims=True)", "{0} / {0}.sum(0)"]),
    (ARRAYS, "centring", 2.4, ["{0} - {0}.mean(axis=0)"]),
    ({"vector"}, "running total", 2.5, [NP + ".cumsum({})"]),
    (ARRAYS, "coding", 2.5, ["2 * {} - 1", "{} > 0"]),
    ({"matrix"}, "symmetry", 2.5, ["{0} + {0}.T"]),
    ({"real"}, "odds", 2.6, ["{0} / (1 - {0})", "{0} / (1 + {0})"]),
    ({"vector", "collection"}, "index", 2.6, ["{}[0]", "{}[-1]"]),
    ({"text"}, "text", 2, ["{}.lower()", "{}.strip()"]),
]


def additions(node: ast.expr, old: str, scope: Scope) -> Offers:
    sorts, inner = scope.sorts(node), f"({old})"
    is_target = isinstance(getattr(node, "ctx", None), ast.Store)
    if is_target or isinstance(node, ast.Constant) or isinstance(scope.parents[node], ast.Expr):
        return
    for wanted, kind, cost, forms in WRAPPERS:
        yield from ((kind, cost, form.format(inner)) for form in forms if sorts & wanted)
    if sorts & {"flag"} and _is_test(node, scope):
        for other in scope.known_at(node, {"number"}):
            for test in (other, f"not {other}"):
                yield "condition", 2.8, f"({test}) and {inner}"
                yield "condition", 3, f"({test}) or {inner}"
    for other in scope.known_at(node) if sorts & NUMERIC else []:
        theirs = scope.variables[other] or NUMERIC | {"flag", "whole"}
        cost = 2 if other in scope.unused else 3 if theirs & {"number"} else 3.3
        if theirs & NUMERIC:
            yield from (("factor", cost, f"{inner} {sign} {other}") for sign in "*/")
            yield from (("term", cost + 0.1, f"{inner} {sign} {other}") for sign in "+-")
            yield "factor", cost + 0.5, f"{inner} * (1 - {other})"
        if theirs & {"number"}:
            for bound in ("minimum", "maximum"):
                yield "bound", cost + 0.4, f"{NP}.{bound}({inner}, {other})"
        if theirs & {"vector", "collection"} and sorts & {"real"}:
            yield from (("count", 2.8, f"{inner} {sign} len({other})") for sign in "/*")
        if sorts & ARRAYS and theirs & {"flag", "whole"}:
            yield "selection", min(cost, 2.5), f"{inner}[{other}]"
            if theirs & {"flag"}:
                yield "selection", min(cost, 2.6), f"{inner}[~{other}]"
        if theirs & {"vector", "collection"} and sorts >= {"whole"}:
            yield "lookup", 3, f"{other}[{old}]"


def _is_test(node: ast.expr, scope: Scope) -> bool:
    parent = scope.parents[node]
    return node is getattr(parent, "test", None) or node in getattr(parent, "ifs", [])
