"""Try a program, as it is or edited, on a key's cases. This runs only in an isolated process."""

import ast
import json
import signal
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from time import process_time
from typing import Any

from autograder.answers import Reply, Request, collect
from autograder.diagnosis.edits import Edit
from autograder.diagnosis.program import Program
from autograder.diagnosis.scope import Sorts, sorts_of
from autograder.statements import copied

SPARE_TURNS, SPARE_SECONDS = 300, 0.05  # beyond a multiple of what the unedited program needs


class Endless(BaseException):
    """Not an Exception, which the edited code or `collect` might catch."""


class Trials:
    def __init__(self, program: Program, key: Any) -> None:
        self.program, self.key = program, key
        self.request: Request = key.open_request() | {"forbid": []}
        self.order = list(range(len(self.request["calls"])))  # the cases that tell most come first
        self.turns, self.most_turns, self.most_seconds = 0, float("inf"), 0.0
        program.values["_turn_"] = self._turn
        for definition in program.definitions:
            for node in ast.walk(definition.tree):
                if isinstance(node, ast.While):
                    node.body.insert(0, ast.copy_location(ast.parse("_turn_()").body[0], node))
        if hasattr(signal, "setitimer"):
            signal.signal(signal.SIGVTALRM, self._give_up)

    def measure(self, request: Request) -> Reply:
        """Run the unedited program, and bound the edited ones by what it needed."""
        started, self.turns, self.most_turns = process_time(), 0, float("inf")
        reply = collect(request | {"forbid": []}, self.program.namespace())
        self.most_turns = SPARE_TURNS + 5 * self.turns
        self.most_seconds = SPARE_SECONDS + 3 * (process_time() - started)
        return reply

    def sorts(self, cases: list[int]) -> Sorts:
        """What each expression is, as the unedited program runs on these cases."""
        seen, watcher = defaultdict[ast.AST, set[str]](set), _Watcher()

        def see(number: int, value: Any) -> Any:
            seen[watcher.nodes[number]] |= sorts_of(value)
            return value

        self.turns = 0
        with suppress(Exception, Endless):
            codes = {
                each: each.compiled(watcher.of(each.tree)) for each in self.program.definitions
            }
            collect(self._only(cases), self.program.run(codes, _see_=see))
        return seen

    def on(self, edit: Edit, judge: Callable[[dict[str, Any]], Any]) -> Any:
        """What `judge` makes of the edited program's namespace. None if anything goes wrong."""
        with suppress(Exception, Endless, SystemExit):
            with edit.applied():
                namespace = self.program.namespace(edit.definition)
            try:
                self._set_timer(self.most_seconds)
                return judge(namespace)
            finally:
                self._set_timer(0)
        return None

    def passes(self, namespace: dict[str, Any]) -> bool:
        """Whether `check` would say solved."""
        for index in self.order[: 2 * hasattr(self.key, "passes")]:
            if not self._passes(index, namespace):
                return False
        self.turns = 0
        reply = json.loads(json.dumps(collect(self.request, namespace)))
        if hasattr(self.key, "passes"):
            for index, outcome in enumerate(reply["outcomes"]):
                if not self.key.passes(index, outcome):
                    self.order.insert(1, self.order.pop(self.order.index(index)))
                    return False
        return self.key.mark(reply, {}).status == "solved"

    def _passes(self, index: int, namespace: dict[str, Any]) -> bool:
        self.turns = 0
        return self.key.passes(index, collect(self._only([index]), namespace)["outcomes"][0])

    def _only(self, cases: list[int]) -> Request:
        return self.request | {"calls": [self.request["calls"][index] for index in cases]}

    def _turn(self) -> None:
        """Counting the turns of `while` loops ends most endless ones sooner than a timer would."""
        self.turns += 1
        if self.turns > self.most_turns:
            raise Endless

    @staticmethod
    def _set_timer(seconds: float) -> None:
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_VIRTUAL, seconds)

    @staticmethod
    def _give_up(*signal: Any) -> None:
        raise Endless


class _Watcher(ast.NodeTransformer):
    """Makes a copy of a tree that passes the value of each expression to `_see_`."""

    def __init__(self) -> None:
        self.nodes: list[ast.AST] = []
        self._originals: dict[ast.AST, ast.AST] = {}

    def of(self, tree: ast.stmt) -> ast.stmt:
        twin = copied(tree)
        self._originals = dict(zip(ast.walk(twin), ast.walk(tree)))
        return ast.fix_missing_locations(self.visit(twin))

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern):
            return node
        self.generic_visit(node)
        is_value = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not isinstance(node, ast.expr) or isinstance(node, ast.Starred) or not is_value:
            return node
        self.nodes.append(self._originals[node])
        number = ast.Constant(len(self.nodes) - 1)
        return ast.Call(ast.Name("_see_", ast.Load()), [number, node], [])
