import subprocess
from collections import Counter

from tests.browser.app import TOOLGLASS
from tests.scripted_server import Pause, says
from tests.support import environment, make_engine, wait_until
from tests.testing.runs import finished
from toolglass.storage import store as stores
from toolglass.storage.kinds import ConversationKind
from toolglass.testing.scorecard import Scorecard

QUESTIONS, ANSWERED = 20, 12


def test_a_kill_loses_and_repeats_no_finished_question(tmp_path, server, monkeypatch):
    def number_in(request):
        return int(request.messages[-1]["content"].split()[-1])

    def answer(request):
        return says(f"It is {number_in(request) * 2}.")

    sheet = "".join(f"Double {number},{number * 2}\n" for number in range(1, QUESTIONS + 1))
    (tmp_path / "q.csv").write_text(f"Question,Right answer\n{sheet}")
    server.otherwise = lambda request: answer(request) if number_in(request) <= ANSWERED else [Pause()]
    command = [TOOLGLASS, "test", "--json", "q.csv"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(tmp_path, server), stdout=subprocess.PIPE) as process:
        printed = [process.stdout.readline() for _ in range(ANSWERED)]
        wait_until(lambda: len(server.received) == QUESTIONS)
        process.kill()
    assert all(b'"passed": true' in line for line in printed)

    server.otherwise = answer
    monkeypatch.setattr(stores, "STALE_SECONDS", 0)
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, model="scripted")
    store = engine.store(stores.COMMAND_LINE_VISITOR)
    scorecard = Scorecard(store, *store.recent(ConversationKind.TEST, 5))
    assert scorecard.score == (ANSWERED, ANSWERED)
    engine.jobs.resume(scorecard.stored)
    assert finished(engine, scorecard).score == (QUESTIONS, QUESTIONS)
    engine.close()
    asked = Counter(map(number_in, server.received))
    assert [asked[number] for number in range(1, ANSWERED + 1)] == [1] * ANSWERED
