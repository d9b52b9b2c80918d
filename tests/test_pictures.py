import base64
import io
import json

import pytest
from PIL import Image

from tests.scripted_server import Fails, says
from tests.support import ask, finish, make_engine
from toolglass.agent.presets import CHAT
from toolglass.conversation.export import as_json
from toolglass.conversation.log import Log
from toolglass.conversation.memory import Policy, remember
from toolglass.conversation.requests import rebuild
from toolglass.conversation.steps import Attachment
from toolglass.documents.formats import read_document
from toolglass.documents.message_pictures import MAX_PICTURES_SENT
from toolglass.documents.picture import AS_PICTURES, MAX_PICTURES_IN_A_FILE
from toolglass.refusal import Refusal
from toolglass.review.importers.files import import_file


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scaled(data):
    return read_document(AS_PICTURES, data, lambda: None)


def attached(text="Total 12.50", count=1):
    pictures = scaled(saved(Image.new("RGB", (900, 600), "teal"), "PNG")).pictures * count
    return [Attachment(name="photo.png", text=text, pictures=tuple(pictures))]


def pictures_sent(request):
    return request.body.count(b"data:image/jpeg;base64,")


@pytest.fixture
def using(tmp_path, server):
    engines = []

    def connect(model):
        engines.append(make_engine(tmp_path / "home", OPENAI_BASE_URL=server.address, model=model))
        return engines[-1], engines[-1].store("visitor")

    yield connect
    for each in engines:
        each.close()


def test_a_photo_is_scaled_turned_upright_and_loses_its_exif():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "SecretCam"
    [picture] = scaled(saved(Image.new("RGB", (4000, 2000), "red"), "JPEG", exif=exif, comment="SecretCam")).pictures
    data = base64.b64decode(picture.base64)
    assert Image.open(io.BytesIO(data)).size == (picture.width, picture.height) == (784, 1568)
    assert b"SecretCam" not in data


@pytest.mark.parametrize(("mode", "colour", "grey"), [("RGBA", (0, 0, 0, 0), 255), ("I;16", 32768, 128)])
def test_transparent_and_deep_pictures_keep_their_look(mode, colour, grey):
    [picture] = scaled(saved(Image.new(mode, (40, 40), colour), "PNG")).pictures
    assert Image.open(io.BytesIO(base64.b64decode(picture.base64))).getpixel((5, 5)) == (grey,) * 3


def test_a_pdfs_scanned_pages_are_pictures_up_to_the_limit():
    page = Image.new("RGB", (60, 80), "white")
    document = scaled(saved(page, "PDF", save_all=True, append_images=[page] * MAX_PICTURES_IN_A_FILE))
    assert len(document.pictures) == MAX_PICTURES_IN_A_FILE
    assert "Only the first 8" in document.warnings[0]


@pytest.mark.parametrize("model", ["scripted", "gpt-6-astra"])
def test_a_picture_is_sent_each_time_stored_once_and_survives_forks_and_exports(using, server, model):
    engine, store = using(model)
    server.will(*[says("Teal.")] * 4)
    [attachment] = attached()
    log = ask(engine, store, "Colour?", agent=CHAT, attachments=[attachment])
    log = ask(engine, store, "Sure?", log, agent=CHAT)
    fork = finish(engine.turns.ask_in_fork(log, log.turns[0], CHAT, "Again?"))
    aside = finish(engine.turns.ask_without_memory(log, log.turns[0], CHAT))
    assert list(map(pictures_sent, server.received)) == [1] * 4
    assert b"Total 12.50" in server.received[0].body
    assert rebuild(aside, aside.turns[0].model_calls[0].requests[0]) == server.received[3].body
    exported = as_json(log)
    assert exported.decode().count(attachment.pictures[0].base64) == 1
    store.delete(log.id)
    imported = import_file(store, exported)[0].log
    assert rebuild(imported, imported.turns[1].model_calls[0].requests[0]) == server.received[1].body
    assert rebuild(fork, fork.turns[0].model_calls[0].requests[0]) == server.received[2].body


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "messages[1].content must be a string"),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_model_that_refuses_pictures_gets_their_text_from_then_on(engine, store, server, status, words):
    server.will(Fails(status, {"error": {"message": words}}), says("12.50"), says("Yes."))
    log = ask(engine, store, "Total?", agent=CHAT, attachments=attached())
    log = ask(engine, store, "Sure?", log, agent=CHAT)
    assert list(map(pictures_sent, server.received)) == [1, 0, 0]
    assert "Total 12.50" in server.received[1].text
    assert [(turn.status, turn.model_calls[-1].unsent_pictures) for turn in log.turns] == [("done", 1)] * 2


def test_a_refusal_of_one_picture_does_not_make_a_model_blind(engine, store, server):
    server.will(Fails(400, {"error": {"message": "Too many images"}}), says("12.50"))
    ask(engine, store, "Total?", agent=CHAT, attachments=attached())
    assert engine.models.model(store).may_see


def test_a_photo_without_writing_needs_a_model_that_sees(using, server):
    engine, store = using("gpt-4o")
    photo = engine.files.attachment("sky.png", saved(Image.new("RGB", (64, 64), "skyblue"), "PNG"))
    server.will(says("Blue."), says("I can't see it."))
    log = ask(engine, store, "Colour?", agent=CHAT, attachments=[photo])
    engine, store = using("text-only")
    engine.models.model(store).quirks.sees = False
    with pytest.raises(Refusal, match=r"“sky\.png” gave no text, and this model doesn't see pictures\. No writing"):
        ask(engine, store, "Colour?", agent=CHAT, attachments=[photo])
    log = ask(engine, store, "Sure?", Log.open(store, log.id), agent=CHAT)
    assert list(map(pictures_sent, server.received)) == [1, 0]
    assert (log.turns[1].status, log.turns[1].model_calls[0].unsent_pictures) == ("done", 1)


def test_a_refused_photo_without_writing_ends_the_turn_with_the_reason(engine, store, server):
    server.will(Fails(400, {"error": {"message": "This model does not support image input"}}))
    log = ask(engine, store, "Colour?", agent=CHAT, attachments=attached(text=""))
    assert "this model doesn't see pictures" in log.turns[0].last.message


def test_pictures_take_room_and_only_the_latest_are_sent(engine, store, server):
    server.will(says("One."), says("Two."))
    with pytest.raises(Refusal, match="the limit is 20"):
        ask(engine, store, agent=CHAT, attachments=attached(count=MAX_PICTURES_SENT + 1))
    log = ask(engine, store, agent=CHAT, attachments=attached(count=15))
    log = ask(engine, store, log=log, agent=CHAT, attachments=attached(count=15))
    assert pictures_sent(server.received[1]) == MAX_PICTURES_SENT
    assert json.dumps(server.received[1].messages[-1]).count("base64,") == 15
    forgotten = [remember(log.turns, None, Policy(), 15_000, sees=sees).forgotten_turns for sees in (False, True)]
    assert forgotten[0] == 0 < forgotten[1]
