"""`toolglass extract`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import typer

from toolglass.cli.input_files import read_file, read_up_to
from toolglass.cli.output import SetupProgress, say
from toolglass.documents.document import MAX_FILE_BYTES
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.extraction.batch import Batch
from toolglass.extraction.export import as_csv, as_json, as_xlsx, tables_of, typed_values
from toolglass.extraction.form import Form
from toolglass.extraction.forms import FORMS
from toolglass.extraction.instructions import FROM_KNOWLEDGE_NOTE
from toolglass.extraction.records import Record
from toolglass.extraction.uploads import SheetChoice, Upload, Uploads, header_of, left_out_note
from toolglass.fields.values import written
from toolglass.models.model import identity
from toolglass.refusal import Refusal
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.text import counted, decode, short_hash

POLL_SECONDS = 0.1
EXPORTS: dict[str, Callable[[Batch], bytes]] = {
    ".xlsx": as_xlsx,
    ".json": as_json,
    ".csv": lambda batch: as_csv(tables_of(batch)[0]),
}


@dataclass(frozen=True)
class ExtractCommand:
    engine: Engine
    as_json: bool
    sheets: list[str]
    columns: list[str]

    def extract(self, form_name: str, files: list[Path], output: Path | None) -> bool:
        form = FORMS.get(form_name.lower()) or _read_form(form_name)
        if output:
            _check_output(output, form, files)
        batch = self._start_or_resume(form, self._uploads(files))
        for record in self._finished_in_order(batch):
            self._print(batch, record)
        # Only now, since a duplicate can come after the record that it repeats.
        for record in batch.records.values():
            notes = [FROM_KNOWLEDGE_NOTE] if record.outcome.from_knowledge else []
            for flag in notes + batch.flags(record):
                say(f"{record.origin.source}: {flag}", err=True)
        if output:
            try:
                output.write_bytes(EXPORTS[output.suffix.lower()](batch))
            except OSError as error:
                raise _unwritable(output, error) from None
        return all(record.status == "done" or record.origin.has_no_text for record in batch.records.values())

    def _uploads(self, files: list[Path]) -> Uploads:
        uploads = Uploads()
        for file in files:
            try:
                self.engine.files.add_upload(uploads, str(file), read_up_to(file, MAX_FILE_BYTES))
            except Refusal as refusal:
                uploads.add_unreadable(str(file), refusal)
        for upload in uploads.files:
            if not upload.reading.exception() and upload.reading.result().sheets:
                upload.sheets = self._choices(upload)
                if upload.entries() and upload.totals:
                    say(left_out_note(upload.totals), err=True)
        return uploads

    def _choices(self, upload: Upload) -> dict[str, SheetChoice]:
        sheets = upload.reading.result().sheets
        named = _matching(upload, "sheet", self.sheets, [sheet.name for sheet in sheets]) if sheets[0].name else None
        headers = {sheet.name: header_of(sheet) for sheet in sheets if named is None or sheet.name in named}
        known = [name for sheet in sheets if sheet.name in headers for name in sheet.table(headers[sheet.name]).columns]
        columns = _matching(upload, "column", self.columns, known)
        for sheet in sheets:
            if (header := headers.get(sheet.name, 0)) > min(sheet.rows):
                say(f"{upload.name}: row {header} names the columns, so what is above it was skipped.", err=True)
            elif sheet.name in headers and not header:
                say(f"{upload.name}: no row seems to name the columns, so every row is a record.", err=True)
        return {name: SheetChoice(header, columns) for name, header in headers.items()}

    def _start_or_resume(self, form: Form, uploads: Uploads) -> Batch:
        """Start a batch, or resume the last one if the same command was interrupted."""
        store = self.engine.store(COMMAND_LINE_VISITOR)
        work = [identity(self.engine.models.model(store)), form, *uploads.entries()]
        fingerprint = short_hash(work, 64)
        last = store.preference("last extraction") or {}
        batch = Batch.open(store, last["batch"]) if last.get("fingerprint") == fingerprint else None
        if batch and (counts := batch.counts)["done"] and counts["queued"] + counts["waiting"] + counts["failed"]:
            say(f"Going on from the last run, which finished {counted(counts['done'], 'record')}.", err=True)
            self.engine.batches.go_on(batch, "failed")
            self.engine.batches.go_on(batch, "waiting")
            return batch
        batch = self.engine.batches.start(store, form, uploads)
        store.set_preference("last extraction", {"fingerprint": fingerprint, "batch": batch.id})
        return batch

    def _finished_in_order(self, batch: Batch) -> Iterator[Record]:
        setup = SetupProgress(self.engine)
        for number in list(batch.records):
            try:
                while batch.records[number].status == "queued":
                    if self.engine.batches.find(batch) is None:
                        self.engine.jobs.resume(batch.stored)
                    time.sleep(POLL_SECONDS)
                    setup.show()
                    batch.refresh()
            except KeyboardInterrupt:
                self.engine.batches.stop(batch)
                batch.refresh()
            yield batch.records[number]

    def _print(self, batch: Batch, record: Record) -> None:
        source, is_done = record.origin.source, record.status == "done"
        status = "done" if is_done else "failed" if record.has_failed or batch.problem else "stopped"
        status = "empty" if record.origin.has_no_text else status
        error = None if is_done else record.outcome.error or batch.problem or "Stopped."
        if self.as_json:
            typer.echo(
                exact_json({"source": source, "status": status, "values": typed_values(batch, record), "error": error})
            )
        elif error:
            say(f"{source}: {error}", err=True)
        else:
            lines = (f"  {field.label}: {written(field, record.values[field.name])}" for field in batch.form.fields)
            say("\n".join([source, *lines]))


def _check_output(output: Path, form: Form, files: list[Path]) -> None:
    """Check that the output can be written, before any request is paid for."""
    if output.suffix.lower() not in EXPORTS or not output.parent.is_dir():
        raise Refusal("--output must name an .xlsx, .csv or .json file in a folder that exists.")
    if (target := output.resolve()) in [file.resolve() for file in files]:
        raise Refusal("--output names one of the files to read, which it would replace.")
    try:
        is_new = not target.exists()
        # Only opening it shows that Excel has it locked. Appending leaves what it holds.
        target.open("ab").close()
        if is_new:
            target.unlink()
    except OSError as error:
        raise _unwritable(output, error) from None
    if output.suffix.lower() == ".csv":
        for table in (field for field in form.fields if field.type == "table"):
            say(f"A .csv file only counts the rows of “{table.label}”. To get them, use .xlsx or .json.", err=True)


def _unwritable(output: Path, error: OSError) -> Refusal:
    return Refusal(f"{output} can't be written: {error.strerror}.")


def _matching(upload: Upload, noun: str, wanted: list[str], known: list[str]) -> tuple[str, ...] | None:
    for name in wanted:
        if name.casefold() not in map(str.casefold, known):
            raise Refusal(f"{upload.name} has no {noun} “{name}”. It has: {', '.join(dict.fromkeys(known))}.")
    return tuple(name for name in known if name.casefold() in map(str.casefold, wanted)) or None


def _read_form(name: str) -> Form:
    if not Path(name).is_file():
        raise Refusal(f"There is no form “{name}”. Name a form's JSON file, or one of: {', '.join(FORMS)}.")
    return Form.from_json(decode(read_file(Path(name))))
