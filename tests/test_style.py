"""Style rules that the linter has no check for."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = [file for folder in ("toolglass", "components", "pages") for file in sorted((ROOT / folder).rglob("*.py"))]
BOOLEAN = re.compile(r"not |(bool|any|all|isinstance)\(|([\w.]+\.)?(is|has|was|can|may)_\w+$")


def is_boolean_product(node):
    """Go by how the operands are written: a condition, a name such as `is_done`, or words repeated by an attribute."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    has_words = any(isinstance(part, ast.JoinedStr | ast.List) for part in ast.walk(node.left)) or (
        isinstance(node.left, ast.Constant) and isinstance(node.left.value, str)
    )
    return (has_words and isinstance(node.right, ast.Attribute)) or any(
        isinstance(side, ast.Compare) or BOOLEAN.match(ast.unparse(side)) for side in (node.left, node.right)
    )


@pytest.mark.parametrize("code", ["'s' * bool(n)", "[a] * (n > 1)", "12 * self.is_late", "' (old)' * repo.archived"])
def test_multiplying_by_a_boolean_is_recognised(code):
    assert is_boolean_product(ast.parse(code, mode="eval").body)


def test_the_source_never_multiplies_by_a_boolean():
    found = [
        f"{file.relative_to(ROOT)}:{node.lineno}"
        for file in SOURCE
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if is_boolean_product(node)
    ]
    assert found == []
