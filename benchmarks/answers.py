"""What the scripted model answers after a calculator call, at the two lengths that the speed benchmarks use."""

SHORT, LONG = 15, 150

_OPENING = "{first} The result is **{result}**, which the calculator has just worked out for you."
_EXPLANATION = """

I took the 2 numbers from your question and passed them to the calculator exactly as you wrote them, so nothing was
rounded on the way. If these are a quantity and a price, the result is the cost of the whole order before any tax,
discount or delivery charge is added.

A few things are worth checking before you rely on it:

- Both numbers should be in the units that you expect, such as single items and not boxes.
- A price that already includes tax should not have tax added to it again.
- Larger orders often get a lower price, so ask your supplier for a written quote.

If you tell me what the figure is for, I can add the other charges to {result} and give you the final amount."""


def answer(words: int, first: str, result: str, last: str) -> str:
    """Return an answer of SHORT or LONG words, with a first and a last word that a benchmark can watch for."""
    text = f"{_OPENING}{_EXPLANATION if words == LONG else ''} {last}".format(first=first, result=result)
    assert len(text.split()) == words, len(text.split())
    return text
