"""The process that parses files, so that a bad one can be ended without harm.

It is sent a line of JSON with a file's name and size, then the bytes. It answers in lines: an empty one after each
page, then the document or the reason why there is none.
"""

import json
import os
import sys
import threading
import time

import psutil

from toolglass.documents.formats import read_document
from toolglass.refusal import Refusal


def main() -> None:
    # Whatever a library prints must not be taken for an answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="ascii", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=_end_with, args=(psutil.Process(os.getppid()),), daemon=True).start()
    while line := sys.stdin.buffer.readline():
        order = json.loads(line)
        try:
            document = read_document(order["name"], sys.stdin.buffer.read(order["size"]), lambda: print(file=answers))
            answer: dict[str, object] = {"document": document.model_dump()}
        except Refusal as refusal:
            answer = {"problem": str(refusal)}
        print(json.dumps(answer), file=answers)


def _end_with(parent: psutil.Process) -> None:
    while parent.is_running():
        time.sleep(1)
    os._exit(0)


if __name__ == "__main__":
    main()
