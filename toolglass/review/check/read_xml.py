"""Reading XML as records, through the same shapes as JSON.

It finds the tags itself because evidence needs each value's place, and because long results are cut off midway.
"""

import re

from toolglass.exact_json import MAX_JSON_DEPTH
from toolglass.review.check.read_json import Leaf, Node, read_nodes
from toolglass.review.check.records import Record, Source

OPENING = re.compile(r"\s*<(?:\?xml|(?!(?:html|body|div|p|ul|ol|table|h\d)\b)[A-Za-z])")
TAG = re.compile(r"<(/?)(?:[\w.-]+:)?([\w.-]+)(\s[^<>]*?)?(/?)>")
ATTRIBUTE = re.compile(r"""\s([\w.-]+)=(?:"([^"]*)"|'([^']*)')""")
TEXT = re.compile(r"\s*(?:<!\[CDATA\[)?(.*?)(?:\]\]>)?\Z", re.DOTALL)

Children = dict[str, list[Node]]


def read_xml(source: Source, parent: Record | None) -> bool:
    """Add a source's records, and say whether its text is XML that holds data, as opposed to marked-up prose."""
    text = source.text
    if not OPENING.match(text):
        return False
    stack: list[tuple[str, Children]] = [("", {})]

    def close(content: Leaf | None = None) -> None:
        name, children = stack.pop()
        if content and children:
            children[name] = [content]
        node = content if content and not children else _as_object(children)
        stack[-1][1].setdefault(name, []).append(node)

    last: re.Match[str] | None = None
    for tag in TAG.finditer(text):
        between = text[last.end() : tag.start()].rstrip() if last else ""
        is_innermost = last is not None and not last[1] and not last[4] and bool(tag[1])
        if (between and not is_innermost) or len(stack) > MAX_JSON_DEPTH or (tag[1] and tag[2] != stack[-1][0]):
            return False
        if tag[1]:
            content = TEXT.match(text, last.end(), last.end() + len(between)) if last and between else None
            close(Leaf(*content.span(1)) if content else None)
        else:
            attributes = ATTRIBUTE.finditer(text, *tag.span())
            stack.append((tag[2], {each[1]: [Leaf(*each.span(each.lastindex or 0))] for each in attributes}))
            if tag[4]:
                close()
        last = tag
    is_whole = len(stack) == 1
    while len(stack) > 1:
        close()
    roots = [node for nodes in stack[0][1].values() for node in nodes]
    if not roots or isinstance(roots[0], Leaf) or (is_whole and last and text[last.end() :].strip()):
        return False
    read_nodes(source, parent, roots[0] if len(roots) == 1 else _as_object(stack[0][1]), is_whole)
    return True


def _as_object(children: Children) -> Node:
    return {name: nodes[0] if len(nodes) == 1 else nodes for name, nodes in children.items()}
