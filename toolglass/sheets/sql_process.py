"""The process that runs one SQL query, so that a query that takes too long or too much can be ended.

It is sent the query and its sheets, pickled, and answers in JSON. It never gets a hidden column.
"""

import json
import os
import pickle
import sys

from toolglass.parents import end_with
from toolglass.refusal import Refusal
from toolglass.sheets.run_sql import answer_sql


def main() -> None:
    end_with(os.getppid())
    sql, sheets = pickle.load(sys.stdin.buffer)
    try:
        text, table = answer_sql(sql, sheets)
        print(json.dumps({"text": text, "table": table.model_dump()}))
    except Refusal as refusal:
        print(json.dumps({"problem": str(refusal), "details": refusal.for_the_model}))


if __name__ == "__main__":
    main()
