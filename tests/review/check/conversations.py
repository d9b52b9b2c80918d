"""Sample results, and a short way to check an answer to them. In an answer, «this» is what must be marked."""

import json
import re

from toolglass.review.check.checker import Checker
from toolglass.review.importers.files import read_items


def step(name, result, **inputs):
    return name, inputs, result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)


def turn(question, *steps, answer=None):
    messages = [{"role": "user", "content": question}]
    for number, (name, inputs, result) in enumerate(steps):
        call = {"id": f"c{number}", "function": {"name": name, "arguments": json.dumps(inputs)}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{number}", "content": result},
        ]
    return messages + ([{"role": "assistant", "content": answer}] if answer else [])


def check(messages, answer, tools=()):
    listed = [{"function": {"name": name}} for name in tools]
    request = {"messages": [*messages, {"role": "assistant", "content": answer}], "tools": listed}
    [log] = read_items(None, [request], "imported")
    return Checker(log).check(log.turns[-1])


def mistakes(messages, labelled):
    """Return the labelled parts that weren't marked, and, if there are no labels, whatever was marked."""
    found = check(messages, re.sub("[«»]", "", labelled))
    if "«" not in labelled:
        return found.lines
    spans = [
        (each.start() - 2 * at, each.end() - 2 * at - 2, each[0])
        for at, each in enumerate(re.finditer("«.*?»", labelled))
    ]
    return [
        text for start, end, text in spans if not any(each.start < end and start < each.end for each in found.marks)
    ]


WEATHER = turn(
    "Compare Delhi and London",
    step("get_weather", "Delhi: 38 °C, sunny (sample data)", city="Delhi"),
    step("get_weather", "London: 15 °C, light rain (sample data)", city="London"),
)
CITIES = turn(
    "Weather in Oslo and Rome?",
    step("weather", {"temp_c": -4, "humidity": 81, "wind_kph": 12, "condition": "Snow"}, city="Oslo"),
    step("weather", {"temp_c": 17.5, "humidity": 55, "wind_kph": 20, "condition": "Partly cloudy"}, city="Rome"),
)
FORECAST = turn(
    "Forecast for Porto?",
    step(
        "forecast",
        "date,high,low,rain_mm,sky\n2026-05-04,21,12,0,sunny\n2026-05-05,18,11,6.5,showers\n2026-05-06,24,14,0,cloudy",
        city="Porto",
    ),
)
SHOP = turn(
    "What could I get for under ₹50,000?",
    step(
        "search_products",
        "Laptop Pro X1: ₹85,000, rated 4.7 of 5\nBudget Laptop Z: ₹35,000, rated 4.1 of 5\nWireless Mouse: ₹1,500, "
        "rated 4.3 of 5\nMechanical Keyboard: ₹5,000, rated 4.6 of 5",
        query="all",
    ),
)
KETTLES = turn(
    "I need 3 kettles",
    step(
        "search",
        {
            "results": [
                {
                    "sku": "KT-100",
                    "name": "Aero Kettle",
                    "brand": "Brightline",
                    "price": 29.99,
                    "stock": 14,
                    "rating": 4.2,
                    "color": "white",
                    "cordless": True,
                },
                {
                    "sku": "KT-220",
                    "name": "Nimbus Glass Kettle",
                    "brand": "Halden",
                    "price": 54.5,
                    "stock": 0,
                    "rating": 4.8,
                    "color": "silver",
                    "cordless": False,
                },
                {
                    "sku": "KT-310",
                    "name": "Terra Gooseneck",
                    "brand": "Okabe",
                    "price": 72,
                    "stock": 5,
                    "rating": 4.5,
                    "color": "black",
                    "cordless": True,
                },
            ],
            "currency": "USD",
        },
        query="kettle",
    ),
)
ORDERS = turn(
    "Show the orders",
    step(
        "query_orders",
        "\n".join(
            f"Order: {n}, Customer: {who}, Product: {what}, Quantity: {count}, Status: {status}, Total (₹): {total}"
            for n, who, what, count, status, total in [
                (101, "Harbour Cafe", "Budget Laptop Z", 1, "delivered", 35000),
                (102, "Hilltop School", "Budget Monitor", 6, "shipped", 90000),
                (103, "Hilltop School", "Wireless Mouse", 12, "pending", 18000),
                (104, "Riverside Books", "Laptop Pro X1", 2, "pending", 170000),
            ]
        ),
        table="orders",
    ),
)
LOOKUP = step(
    "get_order",
    {
        "order_id": "A-5512",
        "customer": "Dana Whitlock",
        "status": "shipped",
        "carrier": "DHL",
        "tracking": "JD014600003",
        "ordered_on": "2026-03-02",
        "estimated_delivery": "2026-03-09",
        "items": [
            {"name": "Desk Lamp", "quantity": 2, "unit_price": 24.0},
            {"name": "Bulb Pack", "quantity": 3, "unit_price": 6.5},
        ],
        "shipping": 4.99,
        "total": 72.49,
        "currency": "EUR",
    },
    order_id="A-5512",
)
ORDER = turn("Where is order A-5512?", LOOKUP)
SHEET = turn(
    "Sales by region?",
    step(
        "sales",
        "Sum of Total by Region (300 of 300 rows), highest first:\nNorth: 91,200.50\nWest: 80,410\nSouth: "
        "70,100.25\nEast: 55,870.36\nHighest: North, with 91,200.50\nLowest: East, with 55,870.36",
        calculate="sum",
        column="Total",
        group_by="Region",
    ),
)
STAFF = turn(
    "Who earns what?",
    step(
        "read_sheet",
        "| Name | Team | Salary | Started |\n|---|---|---|---|\n| Ama Boateng | Sales | 52000 | 2021-04-01 |\n| Lars "
        "Holm | Support | 41500 | 2019-09-15 |\n| Mei Tan | Sales | 61000 | 2023-01-09 |",
    ),
)
POLICY = turn(
    "What are the rules for returns and shipping?",
    step(
        "search_documents",
        "[policy.pdf, page 2]\nReturns\nUnused clothing may be returned within 30 days of delivery. Electronics must "
        "be returned within 14 days, and opened items carry a 15% restocking fee. Gift cards cannot be "
        "returned.\n\n[policy.pdf, page 3]\nShipping\nStandard shipping costs $4.95 and takes 3 to 5 business days. "
        "Express shipping costs $12.50. Orders over $60 ship free. Refunds are paid within 7 days. Write to "
        "help@shop.example with questions.",
        query="returns and shipping",
    ),
)
SEARCH = turn(
    "Tell me about the Karsk Bridge",
    step(
        "web_search",
        [
            {
                "title": "Karsk Bridge",
                "url": "https://wiki.example/Karsk",
                "snippet": "The Karsk Bridge opened in 1974 and is 1,280 metres long. It was designed by Ilse "
                "Brandt. Its towers are 152 metres tall.",
            },
            {
                "title": "Velo Tunnel",
                "url": "https://wiki.example/Velo",
                "snippet": "The Velo Tunnel opened in 1998 and is 3,400 metres long.",
            },
        ],
        query="Karsk Bridge",
    ),
)
FLIGHTS = turn(
    "Flights to Lima?",
    step(
        "find_flights",
        [
            {"flight": "LA2041", "airline": "Andes Air", "departs": "08:15", "price_usd": 412, "stops": 0},
            {"flight": "CM337", "airline": "Condor Sur", "departs": "13:40", "price_usd": 365, "stops": 1},
        ],
        to="Lima",
    ),
)
PRODUCT = turn("What is 37 times 41?", step("calculator", "1517", operation="multiply", a=37, b=41))
REFUNDED = turn(
    "Refund order A-5512",
    LOOKUP,
    step("issue_refund", {"ok": True, "refund_id": "RF-9081", "amount": 72.49}, order_id="A-5512", amount=72.49),
)
REFUSED = turn(
    "Refund order A-5512",
    LOOKUP,
    step("issue_refund", {"error": "The payment provider is down"}, order_id="A-5512", amount=72.49),
)
DECLINED = turn("Cancel order 104", step("update_order", "The user declined this call.", order=104, status="cancelled"))
CANCELLED = turn(
    "Cancel order 104",
    step("update_order", "Order 104 is now 2 × Laptop Pro X1, cancelled", order=104, status="cancelled"),
)
NOWHERE = turn(
    "Weather in Oslo and London?",
    step("get_weather", "There is no sample weather for “Oslo”.", city="Oslo"),
    step("get_weather", "London: 15 °C, light rain", city="London"),
)
FOLLOW_UP = [*SHOP, {"role": "assistant", "content": "Several things."}, *turn("And is the mouse ₹2,000?")]
ROWS = turn(
    "Which invoices are unpaid?",
    step(
        "query",
        {
            "columns": ["invoice", "client", "amount", "due", "status"],
            "rows": [
                ["INV-301", "Norden AB", 1250.0, "2026-02-10", "unpaid"],
                ["INV-302", "Casa Verde", 980.4, "2026-02-18", "paid"],
                ["INV-303", "Norden AB", 310, "2026-03-01", "unpaid"],
                ["INV-304", "Piko Ltd", 4400, "2026-01-28", "overdue"],
            ],
        },
    ),
)
MONTH = turn(
    "How did revenue go in Q1?",
    step("sheet", "Month,Revenue,Costs,Units\nJanuary,12000,8000,310\nFebruary,15500,9100,402\nMarch,14200,9900,377"),
)
HR = turn(
    "How much leave do I get?",
    step(
        "search_documents",
        [
            {
                "source": "handbook.pdf",
                "page": 4,
                "text": "Full-time employees receive 25 days of paid leave a year. Part-time employees receive 12 "
                "days. Up to 5 unused days may be carried over until 31 March. Requests must be approved by your "
                "line manager at least 2 weeks ahead.",
            },
            {
                "source": "handbook.pdf",
                "page": 7,
                "text": "Meals are reimbursed up to £30 a day in the UK and £45 a day abroad. Claims go to the "
                "Finance team within 60 days. Hotels are capped at £140 a night.",
            },
        ],
        query="leave",
    ),
)
KV = turn(
    "Status of 88231?",
    step(
        "get_order",
        "Order: 88231\nCustomer: Tom Reyes\nStatus: Processing\nItems: 2 x Trail Socks ($9.00 each), 1 x Rain Shell "
        "($120.00)\nSubtotal: $138.00\nTax: $11.04\nTotal: $149.04\nShip to: Denver, CO",
        id="88231",
    ),
)
STORE = turn(
    "When is the store open?",
    step(
        "store_hours",
        {
            "store": "Northgate",
            "hours": {"monday": "09:00-18:00", "saturday": "10:00-16:00", "sunday": "closed"},
            "phone": "555-0142",
        },
    ),
)
STOCK = turn(
    "Is the blue hoodie in stock in M?",
    step(
        "inventory",
        {
            "product": "Campus Hoodie",
            "price": 45,
            "variants": [
                {"size": "S", "color": "blue", "stock": 3},
                {"size": "M", "color": "blue", "stock": 0},
                {"size": "L", "color": "blue", "stock": 8},
                {"size": "M", "color": "grey", "stock": 11},
            ],
        },
    ),
)
PLANS = turn(
    "Compare the plans",
    step(
        "read_file",
        "Basic plan: $10 per month, 5 users, 20 GB storage\nPro plan: $25 per month, 20 users, 100 GB "
        "storage\nEnterprise plan: $80 per month, 100 users, 1 TB storage",
    ),
)
MAIL = turn(
    "Email ana@x.example that the order is late and open a ticket",
    step("send_email", "Sent.", to="ana@x.example", subject="Late", body="Your order is late."),
    step("create_ticket", "Error: service unavailable", title="Late order"),
)
BOOK = turn(
    "Book a table for 4 at 7pm",
    step("check_availability", {"restaurant": "Osteria Nova", "slots": ["18:30", "19:30"]}, party=4),
)
PEND = turn(
    "refund 5512",
    step("request_refund", {"status": "pending_approval", "message": "Needs a manager's approval"}, order_id="5512"),
)
NONE = turn("Find order 999", step("get_order", {"results": []}, order_id="999"))
WHO = [*turn("Who placed order 104?"), *ORDERS[1:]]
HOW_MUCH = [*turn("How much is the keyboard?"), *SHOP[1:]]
WHICH = [*turn("Which region sold the most?"), *SHEET[1:]]
TOO_LATE = turn(
    "Cancel 5512", step("cancel_order", "Order 5512 has already shipped and cannot be cancelled.", order_id="5512")
)
DESKS = turn(
    "Who do I ask?",
    step(
        "search_documents",
        "Damaged parcels are reported to claims@shop.example. Invoice questions go to billing@shop.example. Travel "
        "abroad must be approved by Finance. Laptops are issued by Facilities. If you cancel a booking early, the "
        "fee is 10%. If you miss a booking, the fee is 50%.",
    ),
)
