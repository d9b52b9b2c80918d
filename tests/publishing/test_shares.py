from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.scripted_server import Fails, asks, call, says
from tests.support import ask
from toolglass.agent.presets import FILES, SHOP
from toolglass.conversation.memory import Policy
from toolglass.conversation.steps import Attachment
from toolglass.publishing.shares import SharedRun, add_remark
from toolglass.review.rendering import part, report
from toolglass.review.story import story_of
from toolglass.storage.remarks import Remark, Remarks
from toolglass.storage.shares import share, share_of

SECRET, AMOUNT = "zebra-plum", "81,234.56"


def shared(log, turn):
    share(log.store, log.id, turn.seq, turn.end)
    return SharedRun.open(share_of(log.store, log.id, turn.seq))


@pytest.mark.parametrize("keeps", ["all", "recent", "summary", "none"])
def test_only_the_shared_turn_gets_out_under_every_memory_policy(engine, store, server, keeps):
    agent = replace(SHOP, memory=Policy(keeps, 1))
    server.will(asks(call("get_weather", {"city": SECRET})), says(f"Noted {SECRET}"), says(f"Still {SECRET}"))
    file = Attachment(name=f"{SECRET}.txt", text=SECRET)
    log = ask(engine, store, f"{SECRET} earns {AMOUNT}", agent=agent, attachments=[file])
    log = ask(engine, store, f"More on {SECRET}", log, agent)
    if keeps == "summary":
        server.will(says(f"The user said {SECRET}"))
    server.will(asks(call("get_weather", {"city": "Delhi"})), says("Hot, and about 81,235"))
    log = ask(engine, store, "Weather in Delhi?", log, agent)
    turn = log.turns[-1]
    assert (turn.status, len(turn.summaries)) == ("done", int(keeps == "summary"))
    for seq in [seq for seq, step in turn.steps.items() if step in turn.summaries]:
        add_remark(story_of(log, turn), Remark(f"It has {SECRET}", step=str(seq)))

    run = shared(log, turn)
    held = run.story.log
    downloaded = report(story_of(log, turn), Remarks(store).about(log.id, turn.seq))
    for text in (run.page({}), downloaded, repr((held.listing, held.steps, held.agent_of(held.turns[0])))):
        assert ("Weather in Delhi?" in text, SECRET in text, AMOUNT in text) == (True, False, False)
    assert "after 2 earlier questions" in downloaded
    assert not any(step.requests or step.reasoning for step in held.turns[0].model_calls)


@pytest.mark.parametrize("answer", ["The fee for Alder is 81,235.", "Alder's fee is 12.", "Alder has the lowest fee."])
def test_the_answer_check_quotes_no_earlier_turn(engine, store, server, answer):
    fees = Attachment(name=f"{SECRET}.txt", text=f"Name|Fee|Note\nAlder|{AMOUNT}|{SECRET}\nBirch {SECRET}|12|{SECRET}")
    server.will(says("Noted"), asks(call("get_weather", {"city": "Delhi"})), says(f"{answer} Delhi is at 38 °C."))
    log = ask(engine, store, "And the weather?", ask(engine, store, "Keep these", attachments=[fees]))
    story = story_of(log, log.turns[-1])
    assert SECRET in part("answer", story)

    run = shared(log, log.turns[-1])
    for text in (run.page({}), report(story, []), repr(run.story.check)):
        assert (SECRET in text, AMOUNT in text, "Birch" in text) == (False, False, False)
        assert ("an earlier question found" in text, "Step 2 gives 38 °C" in text) == (True, True)
    assert run.story.check.summary == story.check.summary


@pytest.mark.parametrize("policy", ["Shoes may be sent back within 30 days.", "Kettles are repaired free of charge."])
def test_the_search_for_a_follow_up_does_not_share_the_question_before(engine, store, server, policy):
    document = engine.files.read_document(store, "policy.txt", policy.encode()).result()
    agent = replace(FILES.with_documents([document]), searches_first=True)
    server.will(says("I can't say."), says("Within 30 days."))
    log = ask(engine, store, "And shoes?", ask(engine, store, f"Can {SECRET} send hats back?", agent=agent), agent)
    assert SECRET in log.turns[-1].calls[0].arguments
    page = shared(log, log.turns[-1]).page({})
    assert (SECRET in page, "shown here.]\nAnd shoes?" in page) == (False, True)


def test_an_error_that_quotes_an_earlier_question_is_not_shared(engine, store, server):
    server.will(says("Noted"), Fails(400, {"error": {"message": f"Invalid input: {SECRET}"}}))
    log = ask(engine, store, "And now?", ask(engine, store, SECRET))
    assert SECRET in log.turns[-1].last.message
    page = shared(log, log.turns[-1]).page({})
    assert (SECRET in page, "It failed" in page) == (False, True)


def test_a_comment_that_is_sent_twice_at_once_is_saved_once_but_a_change_of_mind_is_kept(engine, store, server):
    server.will(says("Hello"))
    log = ask(engine, store)
    run = shared(log, log.turns[0])
    with ThreadPoolExecutor() as pool:
        list(pool.map(run.add, [{"verdict": "right"}] * 4))
    run.add({"verdict": "wrong"})
    run.add({"verdict": "right"})
    assert [each.verdict for each in run.remarks()] == ["right", "wrong", "right"]
