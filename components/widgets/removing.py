"""What a Remove button does to a list."""

from typing import TypeVar

Item = TypeVar("Item")


def remove_once(item: Item, items: list[Item]) -> None:
    # A second press can arrive before the page has been redrawn without the button.
    if item in items:
        items.remove(item)
