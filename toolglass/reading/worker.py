"""The process that parses files, so that a bad one can be ended without harm.

It is sent a line of JSON with a file's name and size, then the bytes. It answers in lines: an empty one after each
page, then the document, or its sheets as datasets if layouts were sent, or the reason why it can't be read.
"""

import json
import os
import sys
from typing import Any

from toolglass.documents.document import OnPage
from toolglass.documents.formats import read_document
from toolglass.parents import end_with
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_DATASET_ROWS, Layout


def main() -> None:
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    end_with(os.getppid())
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        try:
            answer = _answer(request, sys.stdin.buffer.read(request["size"]), lambda: print(file=answers))
        except Refusal as refusal:
            answer = {"problem": str(refusal)}
        print(json.dumps(answer), file=answers)


def _answer(request: dict[str, Any], data: bytes, on_page: OnPage) -> dict[str, Any]:
    if request["layouts"] is None:
        return {"document": read_document(request["name"], data, on_page).model_dump()}
    from toolglass.sheets.workbook import datasets_of

    sheets = read_document(request["name"], data, on_page, MAX_DATASET_ROWS).sheets
    layouts = {name: Layout(**layout) for name, layout in request["layouts"].items()}
    return {"datasets": [each.model_dump_json() for each in datasets_of(sheets, layouts, on_page)]}


if __name__ == "__main__":
    main()
