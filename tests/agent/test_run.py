import pytest
from langchain_core.messages import HumanMessage

from tests.scripted_server import says
from tests.support import ask
from toolglass.conversation.log import LeasedWriter
from toolglass.models.errors import Overloaded
from toolglass.models.model import Prompt
from toolglass.models.reply import Reply
from toolglass.runs.retry import RetryPolicy
from toolglass.runs.run import Run


@pytest.mark.parametrize("refusals", [0, 1])
def test_the_callers_reply_holds_the_try_that_worked_and_no_other(engine, store, server, monkeypatch, refusals):
    monkeypatch.setattr("toolglass.runs.retry.FIRST_WAIT_SECONDS", 0)
    server.will(says("Hi"), says("Whole"))
    writer, model, reply = LeasedWriter(ask(engine, store)), engine.models.model(store), Reply()
    respond, left = model.respond, [Overloaded("Busy", None)] * refusals

    async def respond_when_free(prompt, reply):
        if left:
            reply.text = "Half"
            raise left.pop()
        await respond(prompt, reply)

    model.respond = respond_when_free
    engine.runner.submit(
        Run(writer, model, RetryPolicy.for_conversations(2)).call_model(Prompt([HumanMessage("Go")]), reply)
    ).result()
    writer.lease.release()
    assert reply.text == "Whole"
