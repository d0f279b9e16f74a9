"""One word for one setting, options by keyword, and every call that a release has shown."""

import ast
import dataclasses
import inspect
import pkgutil
import re

import pytest
from public_names import ROOT, public_objects

RELEASED = (ROOT / "tests" / "data" / "released_calls.txt").read_text("utf-8").splitlines()
WORDS = {
    "max_iter": r"max_(epoch|round|sweep|step|pass|iteration|iter)e?s|maxiter|n_iter|iterations",
    "confidence": r"level|coverage|z|conf(idence)?_level",
    "restarts": r"n_(starts|init|restarts)|starts",
    "n_resamples": r"resamples|n_boot\w*",
    "seed": r"random_state|random_seed",
    "tol": r"tolerance|eps",
    "learning_rate": r"lr|step_size",
    "progress": r"verbose",
}
NEVER_BY_POSITION = {"positive", *WORDS} - {"learning_rate"}


def signatures():
    for name, value in public_objects().items():
        is_record = dataclasses.is_dataclass(value) or hasattr(value, "_fields")
        if not (is_record or (inspect.isclass(value) and issubclass(value, Exception))):
            yield name, value, inspect.signature(value)
        for method, code in vars(value).items() if inspect.isclass(value) else ():
            if inspect.isfunction(code) and not method.startswith("_") and method != "get_params":
                yield f"{name}.{method}", code, inspect.signature(code)


def released_calls():
    for line in RELEASED:
        if isinstance(call := ast.parse(line, mode="eval").body, ast.Call):
            target = pkgutil.resolve_name(ast.unparse(call.func))
            yield target, len(call.args), [word.arg for word in call.keywords]


def test_one_word_for_one_setting():
    taught = {(target, word) for target, _, words in released_calls() for word in words}
    others = [
        f"{name}: {option.name} should be {word}"
        for name, value, signature in signatures()
        for option in signature.parameters.values()
        for word, spellings in WORDS.items()
        if option.default is not option.empty and re.fullmatch(spellings, option.name)
        if (value, option.name) not in taught
    ]
    assert not others, "\n".join(others)


def test_only_data_and_the_first_option_go_by_position():
    taught = {}
    for target, count, _ in released_calls():
        taught[target] = max(count, taught.get(target, 0))
    loose = []
    for name, value, signature in signatures():
        options = [
            (place, option)
            for place, option in enumerate(signature.parameters.values())
            if option.kind is option.POSITIONAL_OR_KEYWORD and option.default is not option.empty
            if option.default is not None or not is_data(option)
        ]
        if name.startswith("coursekit.validation"):  # the checks take what their caller was given
            continue
        loose += [
            f"{name}: {option.name}"
            for rank, (place, option) in enumerate(options)
            if rank > 0 or option.name in NEVER_BY_POSITION or isinstance(option.default, bool)
            if place >= taught.get(value, 0)
        ]
    assert not loose, "\n".join(loose)


def is_data(option):
    """An optional y or set of weights, as opposed to a setting."""
    kind = str(option.annotation)
    return (
        option.name not in ("positive", "model")
        and bool(re.search("Any|ndarray|pandas|Array|Data", kind))
        and "Callable" not in kind
    )


@pytest.mark.parametrize(
    "package", sorted({line.split(".")[1] for line in RELEASED if "." in line})
)
def test_what_a_release_showed_can_still_be_written(package):
    for line in (line for line in RELEASED if line.split(".")[1:2] == [package]):
        target = pkgutil.resolve_name(line.partition("(")[0])
        if isinstance(call := ast.parse(line, mode="eval").body, ast.Call):
            inspect.signature(target).bind_partial(*call.args, **{w.arg: w for w in call.keywords})
