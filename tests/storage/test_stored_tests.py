import sqlalchemy as sa

from tests.scripted_server import says
from tests.testing.runs import run_tests
from toolglass.agent.blueprint import Blueprint
from toolglass.storage.tables import belongings, conversations, steps
from toolglass.testing.sets import AgentTest, QuestionSets


def test_tests_belong_to_their_visitor_and_are_deleted_with_their_data(engine, store, server):
    server.will(says("The buyer."))
    engine.roster(store).save(Blueprint(name="Mine", instructions="One"))
    scorecard = run_tests(engine, store, [AgentTest(question="Who pays?", right_answers=("The buyer",))])
    assert scorecard.score == (1, 1)
    scorecard.overrule(scorecard.results[0].shown, False)
    other = engine.store("other")
    assert (scorecard.open(other, scorecard.id), QuestionSets(other).get(scorecard.plan.set_id)) == (None, None)
    engine.deletion.delete_everything(store)
    assert [store.read(sa.select(table)) for table in (conversations, steps, belongings)] == [[], [], []]
