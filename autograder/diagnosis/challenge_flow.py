"""Which statements of a function can reach its result. In doubt, a statement does."""

import ast
import re
from collections.abc import Iterator

# A call that stands alone is there for its effect, unless it is known to have none.
ONLY_RETURNS = re.compile(
    r"print|display|drop\w*|fillna|replace|assign|astype|rename|clip|round|mask|where|map|apply"
    r"|sort_\w+|re(set_)?index|reshape|merge|join|transform|predict\w*|get_dummies|head|describe"
)
# One whose result is kept is there for that, unless it is known to change its object too.
ALSO_CHANGES = re.compile(r"(partial_)?fit\w*|set\w+|pop\w*|update|step|learn|train")
DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def own_parts(statement: ast.AST) -> Iterator[ast.AST]:
    """Its expressions, without its decorators and the statements under it."""
    decorators = getattr(statement, "decorator_list", [])
    for child in ast.iter_child_nodes(statement):
        if not isinstance(child, ast.stmt) and child not in decorators:
            yield child
            yield from own_parts(child)


def read_by(statement: ast.AST) -> set[str]:
    is_update = isinstance(statement, ast.AugAssign)
    names = (node for node in own_parts(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if is_update or not isinstance(name.ctx, ast.Store)}


def statements_in(tree: ast.AST) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


def idle_in(tree: ast.stmt, helpers: dict[str, ast.stmt]) -> set[ast.stmt]:
    """The statements whose results are never used."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    return {statement for each in functions for statement in _Flow(each, helpers).idle()}


class _Flow:
    def __init__(self, function: ast.FunctionDef, helpers: dict[str, ast.stmt]) -> None:
        self.body, nodes = function.body, [n for each in function.body for n in ast.walk(each)]
        inner = [node for node in nodes if isinstance(node, DEFINITIONS | ast.Lambda)]
        helpers = helpers | {n.name: n for n in inner if isinstance(n, ast.FunctionDef)}
        self.changers = {name for name, tree in helpers.items() if _changes_arguments(tree)}
        # What an inner function reads, it may read at any time.
        self.lasting = {n.id for each in inner for n in ast.walk(each) if isinstance(n, ast.Name)}
        for node in nodes:
            if isinstance(node, ast.Global | ast.Nonlocal):
                self.lasting.update(node.names)
        # An object that is made here and never handed on can be reached by one name alone.
        plain = {n.value for n in nodes if isinstance(n, ast.Attribute | ast.Subscript)}
        made = {n.targets[0] for n in nodes if isinstance(n, ast.Assign) and _is_new(n.value)}
        plain |= made
        shared = {n.id for n in nodes if isinstance(n, ast.Name) and n not in plain}
        shared |= {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
        self.private = {name.id for name in made if isinstance(name, ast.Name)} - shared

    def idle(self) -> Iterator[ast.stmt]:
        wanted = set(self.lasting)
        for outer in reversed(self.body):
            # Within a loop or a branch, any statement may come after any other.
            left = list(_flattened(outer))
            while needed := [each for each in left if self._is_needed(each, wanted, left)]:
                if isinstance(outer, ast.Assign):
                    wanted -= {
                        n.id for n in outer.targets if isinstance(n, ast.Name)
                    } - self.lasting
                for statement in needed:
                    left.remove(statement)
                    wanted |= read_by(statement)
            for statement in left:
                is_whole = isinstance(statement, DEFINITIONS)
                yield from statements_in(statement) if is_whole else [statement]

    def _is_needed(self, statement: ast.stmt, wanted: set[str], left: list[ast.stmt]) -> bool:
        if isinstance(statement, DEFINITIONS):
            return statement.name in wanted
        parts = list(own_parts(statement))
        if hasattr(statement, "body"):
            if any(each not in left for each in _flattened(statement)):
                return True
        elif not isinstance(statement, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr):
            return not isinstance(statement, ast.Pass)
        for node in parts:
            match node:
                case ast.Yield() | ast.YieldFrom():
                    return True
                case ast.Name(name, ast.Store()) if name in wanted:
                    return True
        changed = {_root(node) for node in self._changed(statement, parts)}
        return bool(changed & wanted or changed - self.private)

    def _changed(self, statement: ast.stmt, parts: list[ast.AST]) -> Iterator[ast.AST]:
        alone = statement.value if isinstance(statement, ast.Expr) else None
        if isinstance(statement, ast.AugAssign):
            yield statement.target  # an array is changed in place
        if isinstance(alone, ast.ListComp | ast.IfExp | ast.BoolOp):
            yield alone
        for node in parts:
            match node:
                case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                    yield node
                case ast.Call(ast.Name(name) | ast.Attribute(attr=name) as called):
                    is_in_place = any(each.arg in ("inplace", "out") for each in node.keywords)
                    if is_in_place or (node is alone and not ONLY_RETURNS.fullmatch(name)):
                        yield called
                    elif name in self.changers:
                        yield node
                    elif ALSO_CHANGES.fullmatch(name) and not _is_new(
                        getattr(called, "value", None)
                    ):
                        yield called


def _flattened(statement: ast.AST) -> Iterator[ast.stmt]:
    """With the statements under it, but not those of an inner function."""
    if isinstance(statement, ast.stmt):
        yield statement
    if not isinstance(statement, DEFINITIONS | ast.expr):
        for child in ast.iter_child_nodes(statement):
            yield from _flattened(child)


def _changes_arguments(helper: ast.stmt) -> bool:
    """Whether it stores into, or fits, a parameter that it has not replaced by a copy."""
    nodes = list(ast.walk(helper))
    given = {node.arg for node in nodes if isinstance(node, ast.arg)}
    given -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return any(
        isinstance(node.ctx, ast.Store) or ALSO_CHANGES.fullmatch(getattr(node, "attr", ""))
        for node in nodes
        if isinstance(node, ast.Attribute | ast.Subscript) and _root(node) in given
    )


def _is_new(value: ast.AST | None) -> bool:
    return isinstance(value, ast.Call | ast.List | ast.Dict | ast.BinOp | ast.ListComp)


def _root(node: ast.AST) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", "")
