"""Running tests against the scripted server."""

from tests.scripted_server import asks, call, says
from tests.support import wait_until
from toolglass.agent.presets import SHOP
from toolglass.testing.scoring import Options
from toolglass.testing.sets import QuestionSets


def run_tests(engine, store, tests, agent=SHOP, **options):
    questions = QuestionSets(store).add(agent.name, "Questions", tests)
    return finished(engine, engine.scoring.start(store, agent, questions, Options(**options)))


def finished(engine, scorecard, seconds=60):
    def is_idle():
        scorecard.refresh()
        return not (scorecard.counts["queued"] or engine.scoring.find(scorecard))

    wait_until(is_idle, seconds)
    scorecard.refresh()
    return scorecard


def acting(plans):
    """A model that makes each question's calls, one a reply, and then gives its answer."""

    def reply(request):
        place = max(at for at, each in enumerate(request.messages) if each["role"] == "user")
        *calls, answer = plans[request.messages[place]["content"]]
        done = sum(each["role"] == "tool" for each in request.messages[place:])
        return asks(call(*calls[done])) if done < len(calls) else says(answer)

    return reply
