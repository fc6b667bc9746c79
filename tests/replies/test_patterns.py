"""Each pattern in the readers finds the example that stands beside it."""

import ast
import importlib
import inspect
import pkgutil
import re

import slantwise.replies


def examples():
    for found in pkgutil.walk_packages(slantwise.replies.__path__, "slantwise.replies."):
        module = importlib.import_module(found.name)
        for node in ast.walk(ast.parse(inspect.getsource(module))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "any_of":
                yield from eval(ast.unparse(node.args[0]), vars(module)).items()


def test_each_pattern_finds_its_example():
    pairs = list(examples())
    assert len(pairs) > 80
    assert [example for example, pattern in pairs if not re.search(pattern, example, re.MULTILINE)] == []
