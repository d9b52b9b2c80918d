"""The forms that come with Toolglass."""

from toolglass.extraction.form import Form, Sum
from toolglass.fields.field import Field

TICKET = Form(
    name="ticket",
    description="A customer's message to a support team.",
    fields=(
        Field(
            name="category",
            description="billing is about payments, technical about something that doesn't work, general a question, "
            "complaint about the service or the staff, feature_request a wish for something new",
            type="choice",
            choices=("billing", "technical", "general", "complaint", "feature_request"),
            required=True,
        ),
        Field(
            name="priority",
            description="How soon it needs attention",
            type="choice",
            choices=("low", "medium", "high", "urgent"),
            required=True,
        ),
        Field(
            name="sentiment",
            description="The customer's tone",
            type="choice",
            choices=("positive", "neutral", "negative", "very_negative"),
            required=True,
        ),
        Field(name="summary", description="One short sentence", required=True, judged=True),
        Field(
            name="requires_human",
            description="Whether a person must act, because a standard reply can't settle it",
            type="yes_no",
            required=True,
        ),
        Field(
            name="suggested_response",
            description="A polite reply to the customer, in one or two sentences",
            required=True,
            judged=True,
        ),
    ),
    examples={
        "A double charge": "I was charged twice for my subscription this month: two payments of ₹1,499 on the same "
        "day. Please refund one of them.",
        "A how-to question": "Hello, how do I export my reports as a spreadsheet? No rush, thank you!",
        "An angry crash report": "Your app has crashed THREE times today and I lost two hours of work! This is "
        "completely unacceptable. Fix it now or I am cancelling.",
    },
)

TECHNOLOGY = Form(
    name="technology",
    description="A description of a technology.",
    knows_by_name=True,
    fields=(
        Field(name="name", description="The technology's name"),
        Field(name="category", description="What kind of thing it is, in a few words", judged=True),
        Field(name="year_created", description="The year of its first release", type="whole_number"),
        Field(name="key_features", description="Up to five, a few words each", type="list", judged=True),
        Field(
            name="difficulty",
            description="The level needed to start using it",
            type="choice",
            choices=("beginner", "intermediate", "advanced"),
        ),
        Field(name="is_open_source", description="Whether its source code is open", type="yes_no"),
        Field(name="summary", description="One short sentence", judged=True),
    ),
    examples={
        "A description": "SQLite is a small database engine that was first released in 2000. It is open source, "
        "needs no server, keeps a whole database in one file and supports transactions. Beginners pick it up quickly.",
        "Only a name": "Pinecone",
    },
)

REVIEW = Form(
    name="review",
    description="A customer's review of a product.",
    fields=(
        Field(name="pros", description="What the writer liked, a few words each", type="list", judged=True),
        Field(name="cons", description="What the writer disliked, a few words each", type="list", judged=True),
    ),
    examples={
        "Headphones": "The sound is rich and the battery lasts all week. They fold up small, too. Sadly the headband "
        "pinches after an hour, and the app keeps logging me out.",
    },
)

RECEIPT = Form(
    name="receipt",
    description="A shop's receipt.",
    fields=(
        Field(
            name="company",
            description="The full name of the business that issued it, as printed above its address. "
            "Only the name, with no registration number",
        ),
        Field(name="date", description="The date of the purchase", type="date"),
        Field(name="address", description="The business's full postal address"),
        Field(name="total", description="The final amount to pay, with tax. Not the cash handed over", type="money"),
    ),
    examples={
        "A café": "BANYAN TREE CAFE\n12 Market Road, Bangalore 560001\n18/03/2026 09:42\n\n2 Filter coffee   120.00\n"
        "1 Masala dosa     140.00\nSubtotal          260.00\nGST 5%             13.00\nTOTAL             273.00\n"
        "Cash              300.00\nChange             27.00",
        "No address": "Riverside Books\nPaid by card on 5 January 2026\nNotebook 4.50\nPen 2.25\nTotal $6.75",
    },
)

INVOICE = Form(
    name="invoice",
    description="A supplier's invoice.",
    fields=(
        Field(name="supplier", description="The name of the business that issued it", required=True),
        Field(name="invoice_number", description="Its own number or code"),
        Field(name="date", description="The date of issue", type="date"),
        Field(name="due_date", description="The date by which it must be paid", type="date"),
        Field(name="currency", description="The currency's sign or code"),
        Field(
            name="line_items",
            description="Each thing that is charged for, without the totals, tax, shipping and overall discount",
            type="table",
            fields=(
                Field(name="description"),
                Field(name="quantity", type="number"),
                Field(name="unit_price", type="money"),
                Field(name="amount", description="The total for this line", type="money"),
            ),
        ),
        Field(name="discount", description="The amount taken off the whole invoice", type="money"),
        Field(name="shipping", description="The charge for delivery", type="money"),
        Field(name="tax", description="The amount of tax, not its rate", type="money"),
        Field(name="total", description="The final amount to pay, with tax", type="money", required=True),
    ),
    sum=Sum(
        table="line_items",
        column="amount",
        total="total",
        factors=("quantity", "unit_price"),
        added=("tax", "shipping"),
        taken_off=("discount",),
    ),
    # The second group is for a supplier whose name is written in two ways.
    duplicates=(("supplier", "invoice_number"), ("invoice_number", "total")),
    examples={
        "Lines that add up": "Harbour Office Supplies Ltd\nInvoice HO-2291\nIssued 14 April 2026, due 14 May 2026\n\n"
        "Item           Qty   Price   Amount\nPrinter paper   10    4.20    42.00\n"
        "Toner            2   39.00    78.00\n\n"
        "Subtotal 120.00\nVAT 20% 24.00\nTotal £144.00",
        "Lines that don't": "Greenfield Garden Care\nInvoice 7703\nDate: 03/04/2026\n\n"
        "Lawn mowing, 3 visits at 45.00: 135.00\nHedge trimming, 2 hours at 40.00: 80.00\n\nTotal due: $260.00",
    },
)

FORMS = {form.name: form for form in (TICKET, INVOICE, RECEIPT, REVIEW, TECHNOLOGY)}
