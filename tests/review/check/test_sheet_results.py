"""The check on what the sheet tools really return. The labels are a model's."""

import re

from tests import samples
from tests.scripted_server import asks, call, says
from tests.sheet_questions import inputs
from tests.support import ask, sheet_agent
from toolglass.review.check.checker import Checker

ORDERS = [
    ["Order ID", "Customer ID", "Item", "Units", "Total", "Status"],
    [1041, 2, "Desk", 3, 450.5, "Shipped"],
    [1042, 1, "Lamp", 1, 39.99, "Returned"],
    [1043, 1, "Rug", 2, 180, "Pending"],
    [1044, 3, "Lamp", 14, 559.86, "Shipped"],
    [1045, 2, "Rug", 5, 450, "Shipped"],
]
CUSTOMERS = [
    ["ID", "Name", "City", "Email"],
    [1, "Ann Cole", "Leeds", "ann@example.com"],
    [2, "Bo Lind", "York", "bo@example.com"],
    [3, "Cy Diaz", "Hull", "cy@example.com"],
]
CASES = [
    (
        inputs("look_up", "Total", None, ("Order ID", "=", 1042)),
        ["Order 1042 came to 39.99.", "Order 1042 came to «93.99».", "Order «1043» came to 39.99."],
    ),
    (
        inputs("look_up", "Customers.Name", None, ("Order ID", "=", 1042)),
        ["Ann Cole placed order 1042.", "Order 1042 was placed by «Bo Lind»."],
    ),
    (
        inputs("look_up", "Status", None, ("Order ID", "=", 1043)),
        ["Order 1043 is still pending, so it hasn't shipped.", "Order 1043 has «shipped»."],
    ),
    (
        inputs("show_rows", None, None, ("Customers.Name", "=", "Ann Cole")),
        ["Ann has two orders: a lamp (39.99, returned) and 2 rugs (180, pending).", "The rug order is «39.99»."],
    ),
    (
        inputs("sum", "Total", "Customers.City"),
        ["York leads with 900.50, 54% of the 1,680.35 total.", "Hull spent «219.99»."],
    ),
    (
        inputs("count_rows", None, None, ("Status", "=", "Shipped")),
        ["3 of the 5 orders have shipped (60%).", "«5» orders have shipped."],
    ),
    (inputs("sum", "Total"), ["Sales come to 1,680.35 across 5 orders.", "Sales come to «1,860.35»."]),
]


def test_answers_are_held_to_look_ups_links_and_calculations(engine, store, server):
    agent = sheet_agent(engine, store, "shop.xlsx", samples.xlsx(Orders=ORDERS, Customers=CUSTOMERS))
    misjudged = {}
    for given, answers in CASES:
        for answer in answers:
            server.will(asks(call("shop_Orders", given)), says(re.sub("[«»]", "", answer)))
            log = ask(engine, store, "Well?", agent=agent)
            found = Checker(log).check(log.turns[0])
            if bool(found.marks) != ("«" in answer):
                misjudged[answer] = found.lines
    assert misjudged == {}
