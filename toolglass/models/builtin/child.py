"""The child process: it fetches the model, then serves it on loopback until its parent goes.

It reads one line of JSON with the model's name, a key and the app's process id, and reports in lines of JSON that
`process.py` reads.
"""

import json
import os
import sys
from typing import Any

from toolglass.models.builtin.source import ModelSource
from toolglass.parents import end_with
from toolglass.refusal import Refusal


def main() -> None:
    order = json.loads(sys.stdin.readline())
    # In a Windows venv the parent is only a launcher, which outlives an app that has crashed.
    watchdog = end_with(order["app"], os.getppid())
    source = ModelSource.named(order["model"])
    try:
        if source.needs_download:
            from toolglass.models.builtin.download import fetch

            fetch(source, lambda stage, done, total: _report(stage=stage, done=done, total=total))
        _report(stage="loading")
        server = _serve(source, order)
    except Refusal as refusal:
        _report(failure=str(refusal))
    else:
        _report(address=server.listening_address)
    watchdog.join()


def _serve(source: ModelSource, order: dict[str, Any]) -> Any:
    import xllamacpp

    if not source.path.is_file():
        raise Refusal(f"There is no model file at {source.path}. Check TOOLGLASS_BUILTIN_MODEL.")
    params = xllamacpp.CommonParams()
    params.model.path = str(source.path)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [order["key"]]
    params.ui = False
    params.verbosity = 1
    params.n_parallel = order["slots"]
    params.n_ctx = order["context"] * order["slots"]
    params.slot_save_path = order["prompts"] + os.sep
    params.cache_ram_mib = 512
    params.cache_idle_slots = False
    # A closed request is noticed only between batches.
    params.n_batch = params.n_ubatch = 64
    # On a CPU, flash attention makes writing slower, and reading a few tokens no faster.
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise Refusal(
            f"The model file {source.path} couldn't be loaded: it is damaged, not a GGUF model, or too large for "
            "this computer's memory. Delete it to download it again, or name another in TOOLGLASS_BUILTIN_MODEL."
        ) from error


def _threads() -> int:
    """Choose the number of threads, leaving a core for the app if possible. Past 8, memory speed is the limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return cores if cores <= 2 else min(cores - 1, max(cores // 2, 4), 8)


def _report(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


if __name__ == "__main__":
    main()
