import io
from concurrent.futures import Future

import pytest
from PIL import Image

from tests.scripted_server import Fails, fills
from tests.support import settled
from toolglass.conversation.log import Log
from toolglass.conversation.requests import rebuild
from toolglass.documents.document import Document
from toolglass.extraction.saved_forms import all_forms
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.models.endpoint import Endpoint


@pytest.mark.parametrize(("model", "sees"), [("scripted", True), ("gpt-6-astra", True), ("scripted", False)])
def test_a_value_that_recognition_missed_is_kept_only_if_the_model_saw_the_scan(engine, store, server, model, sees):
    engine.models.connect(store, Endpoint(server.address, model, ""))
    Image.new("RGB", (300, 400), "white").save(file := io.BytesIO(), "PDF")
    reading = Future()
    reading.set_result(Document(text="Oak Cafe\nTotal l8.7S", is_scanned=True))
    refusals = [] if sees else [Fails(400, {"error": {"message": "This model does not support image input"}})]
    server.will(*refusals, fills(company="Oak Cafe", date=None, address=None, total=18.75))
    uploads = Uploads([Upload("scan.pdf", file.getvalue(), reading)])
    [record] = settled(engine, engine.batches.start(store, all_forms(store)["receipt"], uploads)).records.values()

    sent, total = server.received[-1].body, record.outcome.findings["total"]
    assert (b"data:image/jpeg;base64," in sent, b"Total l8.7S" in sent) == (sees, True)
    assert (b'"input_image"' in sent) == (model == "gpt-6-astra")
    assert total.value == ("18.75" if sees else None)
    assert ("from the picture" if sees else "Left empty") in total.flags[0]
    assert not record.outcome.findings["company"].flags
    log = Log.open(store, record.log)
    assert rebuild(log, log.turns[0].model_calls[-1].requests[-1]) == sent
