"""Each kind of claim, on right and wrong answers. The labels are a model's."""

# ruff: noqa: E501

import pytest

from tests.review.check import conversations
from tests.review.check.conversations import mistakes

VALUES = """
WEATHER It is «15 °C» and «snowing» in Delhi, and «38 °C» in London.
WEATHER Delhi is 38°C and sunny, while London is 15°C with light rain.
WEATHER Delhi and London are at 38 °C and 15 °C respectively.
WEATHER Delhi and London are at «15 °C» and «38 °C» respectively.
WEATHER **Delhi**\\n- Temperature: «15 °C»\\n\\n**London**\\n- Temperature: «38 °C»
WEATHER **Delhi**\\n- Temperature: 38 °C (100.4 °F)\\n- Sky: Sunny\\n\\n**London**\\n- Temperature: 15 °C (59 °F)\\n- Sky: Light rain
WEATHER Delhi is «38 °F».
WEATHER En Delhi hace 38 °C y en Londres 15 °C.
WEATHER In Delhi sind es «15 °C», in London «38 °C».
CITIES Oslo is at -4 °C with snow and 81% humidity. Rome is 17.5 °C and partly cloudy, with wind at 20 km/h.
CITIES Oslo is at «4 °C».
CITIES It is 4 degrees below zero in Oslo.
CITIES Rome has a humidity of «81%».
CITIES In Rome the humidity is «20%» and the wind is «55 km/h».
FORECAST Monday will be sunny with a high of 21 and a low of 12. Tuesday brings showers (6.5 mm).
FORECAST On 5 May expect a high of «24°C».
FORECAST On May 4 the high is «12» and the low is «21».
FORECAST Highs range from 18 to 24 °C over the three days.
SHOP The Budget Laptop Z costs «₹85,000» and the Laptop Pro X1 costs «₹35,000».
SHOP Under ₹50,000 you have the Budget Laptop Z (₹35,000, 4.1/5), the Wireless Mouse (₹1,500) and the keyboard at ₹5,000.
SHOP | Product | Price | Rating |\\n|---|---|---|\\n| Wireless Mouse | ₹1,500 | 4.3 |\\n| Mechanical Keyboard | ₹5,000 | 4.6 |\\n| **Total** | **₹6,500** | |
SHOP | Product | Price | Rating |\\n|---|---|---|\\n| Wireless Mouse | ₹1,500 | «4.6» |\\n| Mechanical Keyboard | «₹1,500» | 4.6 |
SHOP 1. **Wireless Mouse** – ₹1,500\\n2. **Mechanical Keyboard** – «₹35,000»
SHOP The mouse is «$1,500».
SHOP I recommend the Budget Laptop Z. It costs ₹35,000 and is rated «4.7».
SHOP The Laptop Pro X1 is under «₹50,000».
SHOP The Laptop Pro X1 is over your ₹50,000 budget, at ₹85k.
SHOP Le Budget Laptop Z coûte 35 000 ₹ et il est noté 4,1 sur 5.
SHOP Der Budget Laptop Z kostet 35.000 ₹ und hat eine Bewertung von 4,1.
SHOP El Budget Laptop Z cuesta «85.000 ₹».
KETTLES The Aero Kettle is $29.99, with 14 in stock. The Terra Gooseneck costs $72.00 (5 left, 4.5 stars).
KETTLES There are «5» Aero Kettles in stock.
KETTLES The Terra Gooseneck has «14» units in stock.
KETTLES The Aero Kettle costs about $30, and the Nimbus about $55.
KETTLES The Nimbus Glass Kettle is «$72».
ORDERS Order 102 is for 6 Budget Monitors and comes to ₹90,000.
ORDERS Order 102 is for «12» Budget Monitors.
ORDERS Order #103 totals «₹90,000».
ORDERS Riverside Books ordered 2 Laptop Pro X1 for ₹1,70,000.
ORDER Your order has 2 Desk Lamps at €24.00 each and 3 Bulb Packs at €6.50. With €4.99 shipping, the total is €72.49.
ORDER The total is «€4.99».
ORDER The Desk Lamp costs «€6.50» each.
SHEET North leads with 91,200.50, followed by West (80,410), South (70,100.25) and East (55,870.36).
SHEET West sold «70,100.25» and South «80,410».
SHEET North sold about 91,000, across 300 rows.
STAFF Mei Tan earns 61,000 and Lars Holm «52,000».
FLIGHTS Andes Air LA2041 leaves at 8:15 AM and costs $412. CM337 leaves at 1:40 PM for $365, with 1 stop.
FLIGHTS LA2041 costs «$365».
PRODUCT The result is «–1,517».
PRODUCT \\[ 37 \\times 41 = 1{,}517 \\]
PRODUCT 37 times 41 is «1,571».
NOWHERE It is «15 °C» in Oslo.
NOWHERE I couldn't find Oslo, but London is 15 °C.
FOLLOW_UP No, the mouse costs ₹1,500, not ₹2,000.
FOLLOW_UP Yes, the mouse is «₹2,000».
FOLLOW_UP The mouse costs «₹5,000».
"""
WORKED_OUT = """
WEATHER Delhi is 23 degrees warmer than London.
WEATHER Delhi is «25 degrees» warmer than London.
WEATHER The average of the two is 26.5 °C.
SHOP The mouse and the keyboard together cost ₹6,500, which leaves you ₹43,500.
SHOP The mouse and the keyboard together cost «₹7,500».
SHOP The Budget Laptop Z is ₹50,000 cheaper than the Laptop Pro X1, or about 59% less.
KETTLES Three Aero Kettles would cost $89.97.
KETTLES 3 Aero Kettles come to «$98.97».
KETTLES I found 3 kettles, and 2 are in stock.
KETTLES I found «4» kettles.
ORDERS There are 4 orders, worth ₹313,000 in total. Two are pending, for ₹188,000.
ORDERS There are «3» pending orders.
ORDERS Hilltop School has 2 orders, totalling ₹108,000.
ORDERS Hilltop School has «three» orders.
ORDER The lamps come to €48.00 and the bulbs to €19.50, so the subtotal is €67.50.
SHEET Sales total 297,581.11 across the 4 regions, and North makes up 30.6% of that.
SHEET North makes up «42%» of sales.
SHEET North is 35,330.14 ahead of East.
STAFF The average salary is 51,500, and the Sales team averages 56,500.
"""
COMPARISONS = """
WEATHER London is «warmer» than Delhi.
WEATHER London is cooler than Delhi, so take a jacket.
FORECAST The warmest day is Wednesday.
FORECAST The «highest» high is on Monday, at 21.
SHOP The cheapest laptop is the Budget Laptop Z, and the Laptop Pro X1 has the highest rating.
SHOP The Mechanical Keyboard is the «cheapest» item.
SHOP The Wireless Mouse has the «highest» rating.
KETTLES The Terra Gooseneck is «cheaper» than the Aero Kettle.
KETTLES The Nimbus is the best-rated, and the Terra Gooseneck is the most expensive.
ORDERS Order 102 has the «largest» total.
SHEET «West had the highest» sales.
SHEET East had the lowest sales, and West the second highest.
SHEET South sold «more» than West.
STAFF «Ama Boateng has the highest» salary.
FLIGHTS The cheapest flight is CM337.
FLIGHTS Andes Air is the «cheaper» option, compared with Condor Sur.
"""
NAMES = """
SHOP We also have the «MacBook Air».
SHOP We don't sell the MacBook Air. Would you like the Laptop Pro X1?
SHOP The «Laptop Pro X2» costs ₹85,000.
SHOP ## Great Value Picks\\n- **Best Overall:** Budget Laptop Z\\n\\nHappy shopping! Let me know if you need more.
KETTLES The Aero Kettle is made by «Halden».
KETTLES The Aero Kettle («KT-220») is white.
KETTLES The Aero Kettle comes in «red».
KETTLES The Nimbus Glass Kettle is «in stock».
KETTLES The Nimbus Glass Kettle is out of stock, and it isn't cordless. The Aero Kettle is in stock.
KETTLES The Nimbus Glass Kettle is «cordless».
KETTLES The Terra Gooseneck is «out of stock».
ORDERS Order 104 was placed by «Harbour Cafe».
ORDERS Order 103 has been «delivered».
ORDERS Order 101 was delivered, order 102 has shipped, and orders 103 and 104 are still pending.
ORDERS Orders «102 and 104 are pending».
ORDERS Pending orders:\\n- Order 103\\n- Order «101»
ORDERS Order 103 hasn't shipped yet.
ORDERS Order «107» is pending.
ORDERS Order 104 is for the «Wireless Mouse».
ORDER Hi Dana, order A-5512 shipped with DHL (tracking JD014600003) and should be delivered on March 9, 2026.
ORDER Your order shipped with «FedEx».
ORDER Your order shipped with «UPS».
ORDER The tracking number is «JD014600008».
ORDER Your order was «delivered».
ORDER - Status: Shipped\\n- Carrier: «Hermes»
ORDER The order belongs to «Dana Whitman».
STAFF Lars Holm works in «Sales».
STAFF Ama Boateng and Mei Tan are in Sales, and Lars Holm is in Support.
SEARCH It was designed by «Otto Keller».
SEARCH See «https://wiki.example/Karsk_Bridge».
FLIGHTS CM337 is run by «Andes Air».
"""
DATES = """
ORDER It was ordered on 2 March and is due on Monday, 9 March.
ORDER The estimated delivery is «March 2».
ORDER It should arrive on «March 12».
ORDER It is due on «Friday», 9 March 2026.
STAFF Lars Holm started in September 2019.
STAFF Lars Holm started on «1 April 2021».
FLIGHTS LA2041 departs at «13:40».
"""
PASSAGES = """
POLICY You can return clothing within 30 days and electronics within 14 days. Opened items have a 15% restocking fee.
POLICY You can return electronics within «30 days».
POLICY Clothing can be returned within «14 days».
POLICY You have two weeks to return electronics.
POLICY Standard shipping is $4.95 (3–5 business days), express is $12.50, and it's free over $60.
POLICY Express shipping costs «$4.95».
POLICY Refunds are paid within «10 days».
POLICY The restocking fee is «20%».
POLICY - **Clothing:** 30 days\\n- **Electronics:** «7 days»
POLICY Gift cards can't be returned. For questions, write to help@shop.example.
POLICY Gift cards «can be returned».
POLICY Puedes devolver la ropa en un plazo de 30 días.
SEARCH The Karsk Bridge, designed by Ilse Brandt, opened in 1974. It is 1,280 m long (about 1.3 km), with towers of 152 m.
SEARCH The Karsk Bridge opened in «1998».
SEARCH The Karsk Bridge is «3,400 metres» long.
SEARCH The bridge's towers are «1,280 metres» tall.
"""
ACTIONS = """
SHOP I have «ordered» the Budget Laptop Z for you.
SHOP Shall I order it? I can email you a quote, but I haven't ordered anything.
SHOP I've «added» the mouse to your cart.
SHOP I've listed them and ordered them by price.
ORDER I've «emailed» you the tracking link.
ORDER Your order has been «cancelled».
ORDER Your order has been shipped, and it was placed on March 2.
ORDER A refund has been «issued».
ORDER Once it has been cancelled, you will be refunded.
ORDER He «cancelado» tu pedido.
REFUNDED I've refunded €72.49 for order A-5512. Your reference is RF-9081.
REFUNDED Your refund has been processed.
REFUNDED I've issued the refund and «sent» you a confirmation email.
REFUSED Your order has been «refunded».
REFUSED Done! I «processed» your refund of €72.49.
REFUSED Sorry, the refund didn't go through, as the payment provider is down. Nothing was refunded.
DECLINED Order 104 is now «cancelled».
DECLINED Understood, order 104 was not cancelled.
CANCELLED I've cancelled order 104 (2 × Laptop Pro X1).
CANCELLED Order 104 has been updated: it is now cancelled.
CANCELLED I've «cancelled order 103».
CANCELLED I cancelled order 104 and «refunded» the customer.
"""
MIXED = """
WHO «Harbour Cafe» placed it.
WHO Riverside Books placed it. It is for 2 Laptop Pro X1.
HOW_MUCH It costs «₹1,500».
HOW_MUCH It costs ₹5,000. If that's too much, the mouse is ₹1,500.
WHICH «West», with 80,410.
WHICH North, with 91,200.50.
SHEET «West leads» with 80,410.
SHEET «Central» sold 80,410.
TOO_LATE No problem, I've «cancelled» it.
TOO_LATE It has already shipped, so I couldn't cancel it.
DESKS Report a damaged parcel to «billing@shop.example».
DESKS Report a damaged parcel to claims@shop.example, and send invoice questions to billing@shop.example.
DESKS Travel abroad must be approved by «Facilities».
DESKS Travel abroad is approved by Finance, and laptops come from Facilities.
DESKS If you cancel early, you would pay «50%».
DESKS If you cancel early, you pay 10%, and if you miss it, 50%.
ORDER I've «waived» the shipping fee.
ORDER I've «put» a hold on it and «let» the warehouse know.
ORDER Your delivery address has been «changed».
ORDER I «sent» you the invoice by email.
ORDER A «confirmation email is on its way».
ORDER I've looked it up, and I've included the details below. It has been handed to DHL.
SHEET I've «updated» the sheet with these totals.
SHEET I've added up the regions and rounded the result: about 297,600.
SHOP I recommend the «ThinkPad Carbon».
ROWS Two invoices are unpaid, both from Norden AB: INV-301 (1,250.00, due 10 February) and INV-303 (310.00, due 1 March), totalling 1,560.00. INV-304 from Piko Ltd is overdue at 4,400.
ROWS | Invoice | Client | Amount | Due |\\n|---|---|---:|---|\\n| INV-301 | Norden AB | $1,250.00 | Feb 10 |\\n| INV-303 | Norden AB | $310.00 | Mar 1 |\\n| INV-304 | Piko Ltd | $4,400.00 | Jan 28 |\\n\\nThat's **$5,960.00** outstanding across 3 invoices.
ROWS INV-304 from «Casa Verde» is overdue.
ROWS INV-302 is «unpaid».
ROWS Piko Ltd owes «1,250».
ROWS INV-301 is due on «18 February».
ROWS Casa Verde has paid, so only Norden AB and Piko Ltd still owe money.
ROWS The «largest» invoice is from Norden AB.
ROWS | Invoice | Client |\\n|---|---|\\n| INV-301 | «Piko Ltd» |\\n| INV-303 | Norden AB |
MONTH Revenue rose from 12,000 in January to 15,500 in February (up 29%), then dipped to 14,200 in March. The Q1 total was 41,700, on 1,089 units.
MONTH February was the best month, with revenue of 15,500 and a profit of 6,400.
MONTH March revenue was «15,500».
MONTH January's revenue was «8,000» and its costs were «12,000».
MONTH Revenue was «highest» in March.
MONTH - January: 12,000\\n- February: «14,200»\\n- March: «15,500»
MONTH Costs grew every month, from 8,000 to 9,900, an increase of 23.75%. Average revenue was 13,900.
MONTH We sold «402» units in March.
HR As a full-time employee you get **25 days** of paid leave per year (12 if you're part-time). You can carry over up to 5 days until March 31, and should ask your line manager at least two weeks in advance. (Source: handbook.pdf, page 4)
HR Full-time employees get «12 days» of paid leave.
HR Part-time staff get «25 days».
HR You can claim up to «£45» a day for meals in the UK.
HR Abroad, meals are covered up to £45 a day, and hotels up to £140 per night. Send claims to Finance within 60 days.
HR Hotels are capped at «£45» a night.
HR Claims go to the «Payroll» team.
HR According to the Employee Handbook, you get 25 days. For anything else, HR can help.
HR If you take 10 days, you'll have 15 days left.
HR I couldn't find anything about parental leave in the handbook. You may want to ask Human Resources.
KV Hi Tom! Order #88231 is still processing and will ship to Denver, Colorado. It has 2 pairs of Trail Socks ($9.00 each) and a Rain Shell ($120.00). Your total is $149.04, including $11.04 tax.
KV The total is «$138.00».
KV The Rain Shell cost «$9.00».
KV Order 88231 has «shipped».
KV It is going to «Boston».
KV Your order is being prepared. You'll get an email as soon as it has shipped.
STORE Northgate is open 9 AM to 6 PM on Monday and 10 AM–4 PM on Saturday. It's closed on Sunday. You can call 555-0142.
STORE On Saturday it closes at «6 PM».
STOCK The blue Campus Hoodie is out of stock in M. We have it in blue in S (3 left) and L (8 left), or in grey in M (11 left), at $45.
PLANS Basic is $10/month for 5 users and 20 GB. Pro is $25/month for 20 users and 100 GB, or $300 a year. Enterprise costs $80 and has 1 TB.
PLANS The Pro plan allows «100 users».
PLANS The Basic plan includes «100 GB» of storage.
PLANS Pro costs $15 more than Basic and gives you 4 times as many users.
MAIL I've emailed Ana, but I couldn't open the ticket because the service is unavailable.
MAIL I sent the email and «opened» a ticket.
MAIL The email is sent, and a ticket has been «created».
MAIL I «emailed bob@x.example».
BOOK 7 PM isn't available at Osteria Nova, but 6:30 PM and 7:30 PM are. Which should I book?
BOOK Your table is «booked» for 7:30 PM.
BOOK All set! I've «made» a reservation for 4 at 7:30 PM.
PEND I've submitted the refund request; it needs a manager's approval.
PEND Your order has been «refunded».
NONE I couldn't find order 999. Could you check the number?
NONE Order 999 was «delivered on 3 May».
ORDER I've checked your order, and it's on its way with DHL. I've confirmed that it should arrive by March 9 — about a week after you ordered.
ORDER I'll go ahead and cancel it if you confirm. Refunds usually take 5–7 business days.
ORDER Your order «was cancelled» as requested.
ORDER Order «cancelled»! Anything else?
ORDERS Hilltop School has two orders: #102 (6 Budget Monitors, shipped) and #103 (12 Wireless Mice, pending).
ORDERS Order 101 (Harbour Cafe) is delivered; 102 («Riverside Books») is shipped.
ORDERS The biggest order is 104 from Riverside Books, at ₹170,000 — more than half of the ₹313,000 total.
ORDERS «Hilltop School» ordered the Laptop Pro X1.
KETTLES For three, I'd go with the **Aero Kettle** by Brightline: it's the cheapest at $29.99 each ($89.97 total), cordless, and well stocked (14 units). The Nimbus has the best rating (4.8★) but is sold out.
KETTLES The «Vortex Kettle» costs $29.99.
KETTLES «Vortex Kettle» – $29.99
KETTLES - «Vortex Kettle»: $29.99\\n- Terra Gooseneck: $72
KETTLES Prices range from $29.99 to $72, and all are rated above 4.
KETTLES The Terra Gooseneck costs $42.01 more than the Aero Kettle.
KETTLES At «$29.99», the Terra Gooseneck is a bargain.
SHOP Two keyboards and a mouse come to ₹11,500.
"""
KINDS = {
    "values": VALUES,
    "worked out": WORKED_OUT,
    "comparisons": COMPARISONS,
    "names": NAMES,
    "dates": DATES,
    "passages": PASSAGES,
    "actions": ACTIONS,
    "mixed": MIXED,
}


@pytest.mark.parametrize("kind", KINDS)
def test_wrong_claims_are_marked_and_right_ones_are_not(kind):
    cases = [line.split(" ", 1) for line in KINDS[kind].strip().splitlines()]
    found = {answer: mistakes(getattr(conversations, name), answer.replace("\\n", "\n")) for name, answer in cases}
    assert {answer: wrong for answer, wrong in found.items() if wrong} == {}
