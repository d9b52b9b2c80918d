import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from toolglass.models.builtin.answer_prompt import FileAnswer
from toolglass.models.model import Prompt


def called(name, result, status="success"):
    asking = AIMessage("", additional_kwargs={"tool_calls": [{"function": {"name": name, "arguments": "{}"}}]})
    return [asking, ToolMessage(result, tool_call_id="c", name=name, status=status)]


@pytest.mark.parametrize(("status", "opening"), [("success", "OUTCOME"), ("error", "NOT_DONE")])
def test_after_a_change_the_model_reads_only_how_it_went(status, opening):
    messages = [SystemMessage("Help."), HumanMessage("Cancel my table")]
    messages += [*called("search", "Tables are held for an hour."), *called("cancel", "Reference 77", status)]
    answer = FileAnswer(Prompt(messages, searched_with="search", changing=frozenset({"cancel"})))
    asked = answer.messages()[-1].text
    assert "Reference 77" in asked and "held for an hour" not in asked
    assert answer.options()["grammar"].endswith(f"start: {opening}")
