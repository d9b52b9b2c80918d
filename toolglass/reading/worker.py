"""The process that parses files, so that a bad one can be ended without harm.

It writes an empty line when it is ready. It is then sent a line of JSON with a file's name and size, then the bytes. It
answers in lines of JSON: its progress after each page, then the document, or its sheets as datasets if layouts were
sent, or the reason why it can't be read.
"""

import json
import os
import sys
from dataclasses import dataclass
from typing import Any, TextIO

from toolglass.documents.formats import read_document
from toolglass.parents import end_with
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_DATASET_ROWS, Layout


@dataclass
class _Reporter:
    answers: TextIO
    pages_read: int = 0
    page_count: int | None = None

    def on_page(self) -> None:
        self.pages_read += 1
        self._report()

    def on_page_count(self, count: int) -> None:
        self.page_count = count
        self._report()

    def _report(self) -> None:
        print(json.dumps({"progress": [self.pages_read, self.page_count]}), file=self.answers)


def main() -> None:
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    end_with(os.getppid())
    print(file=answers)
    while line := sys.stdin.buffer.readline():
        request = json.loads(line)
        try:
            answer = _answer(request, sys.stdin.buffer.read(request["size"]), _Reporter(answers))
        except Refusal as refusal:
            answer = {"problem": str(refusal)}
        print(json.dumps(answer), file=answers)


def _answer(request: dict[str, Any], data: bytes, reporter: _Reporter) -> dict[str, Any]:
    on_page = reporter.on_page
    if request["layouts"] is None:
        document = read_document(request["name"], data, on_page, on_page_count=reporter.on_page_count)
        return {"document": document.model_dump()}
    from toolglass.sheets.workbook import datasets_of

    sheets = read_document(request["name"], data, on_page, MAX_DATASET_ROWS).sheets
    layouts = {name: Layout(**layout) for name, layout in request["layouts"].items()}
    return {"datasets": [each.model_dump_json() for each in datasets_of(sheets, layouts, on_page)]}


if __name__ == "__main__":
    main()
