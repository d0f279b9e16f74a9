"""Many older courses assert with `nose.tools`, which is unittest's methods under other names."""

import re
import unittest

IMPORT = re.compile(r"(?m)^([ \t]*)from nose\.tools import (\([^)]*\)|[^\n#]*)")
ALIASES = {"eq_": "assertEqual", "ok_": "assertTrue", "assert_equals": "assertEqual"}
METHODS = ALIASES | {
    re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", method): method
    for method in dir(unittest.TestCase)
    if method.startswith("assert") and not method.endswith(("Equals", "_"))
}


def without_nose(code: str) -> str:
    """nose itself does not run on a current Python."""

    def replaced(found: re.Match[str]) -> str:
        names = [part.split() for part in found[2].strip("() ").split(",") if part.strip()]
        names = [[name] for name in METHODS] if names == [["*"]] else names
        if not all(name[0] in METHODS for name in names):
            return found[0]
        lines = [f"{name[-1]} = TestCase().{METHODS[name[0]]}" for name in names]
        return "\n".join(found[1] + line for line in ["from unittest import TestCase", *lines])

    return IMPORT.sub(replaced, code)
