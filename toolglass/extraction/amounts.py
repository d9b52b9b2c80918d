"""The amounts on a bill, and what their labels say that they are."""

import re
from dataclasses import dataclass
from decimal import Decimal

from toolglass.extraction.readings import likely_sizes
from toolglass.extraction.source import SourceText
from toolglass.fields.currencies import currency_beside
from toolglass.fields.field import Field

TOTAL = re.compile(
    r"tota+l|\b(due|payable|to pay|summe|suma|summa|razem|celkem|jumlah)\b|gesamt|endbetrag|rechnungsbetrag|zu zahlen"
    r"|[àa] pa[yg][ea]r|te betalen|att betala|i alt|yhteensä|zapłaty|úhradě|összesen|fizetendő|toplam|tổng|итого|всего"
    r"|к оплате|σύνολο|合計|合计|总计|總計|합계|รวม|الإجمالي|المجموع|סה.כ|कुल",
    re.IGNORECASE,
)
SUBTOTAL = re.compile(
    r"\b(su[bm]|sous|sotto)[ -]?total|zwischensumme|delsumma|ara toplam|\bnett?o\b|\b(ht|excl\w*|ex|before)\b"
    r"|小計|小计|소계",
    re.IGNORECASE,
)
PART = re.compile(
    r"\b(tax|vat|gst|tva|iva|btw|mwst|ust|kdv|net|items?|qty|quantity|savings?|saved|discounts?|points|weight|line"
    r"|supplies|previous|last|hours|paid)\b",
    re.IGNORECASE,
)
ADDED = re.compile(r"\b(tax|vat|gst|tva|iva|btw|mwst|ust|kdv|shipping|delivery|fee)\b", re.IGNORECASE)
INCLUDING = re.compile(r"\b(in[ck]l?\w*|with|con|com)\b", re.IGNORECASE)
CASH = re.compile(
    r"\b(cash|tender\w*|given|received|bar|gegeben|espèces|efectivo|entregado|contanti?|dinheiro|kontant|tunai|nakit|gotówka|hotovost"
    r"|наличны\w+)\b|預|現金|现金|현금",
    re.IGNORECASE,
)
SUGGESTED_TIP = re.compile(r"(suggest\w*|recommended|optional) (tip|gratuit)|tip (guide|suggest)", re.IGNORECASE)
RATE = re.compile(r"(\d\d?(?:[.,]\d\d?)?) ?%")
NO_AMOUNT_AFTER = re.compile(r" ?%|[:/]\d")
LABEL_CHARACTERS, TIP_CHARACTERS = 60, 200
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Amount:
    size: Decimal
    label: str
    """The words before it on its line, or else on the line above."""
    is_beside_label: bool
    looks_like_money: bool
    has_minus: bool = False

    @property
    def is_subtotal(self) -> bool:
        return bool(SUBTOTAL.search(self.label))

    @property
    def is_total(self) -> bool:
        is_part = PART.search(self.label) and not INCLUDING.search(self.label)
        return bool(TOTAL.search(self.label)) and not (is_part or self.is_subtotal or self.is_cash)

    @property
    def is_cash(self) -> bool:
        return bool(CASH.search(self.label))


def rates_in(source: SourceText) -> set[Decimal]:
    return {Decimal(rate.replace(",", ".")) for rate in RATE.findall(source.text)}


def amounts_in(source: SourceText, field: Field, wanted: Decimal | None = None) -> list[Amount]:
    """List the text's amounts in order. A number that can be read as `wanted` is read that way."""
    text, reach = source.text, 0
    amounts = []
    # What follows a suggested tip is only what the total would be with it.
    end = tip.start() if (tip := SUGGESTED_TIP.search(text)) else len(text)
    # Of overlapping readings, such as 1 and 1 500, the longest is the one that is meant.
    for number in sorted(source.numbers, key=lambda each: (each.start, -each.end)):
        spelling = text[number.start : number.end]
        if number.start < reach or not spelling[-1].isdigit() or NO_AMOUNT_AFTER.match(text, number.end):
            continue
        reach = number.end
        if number.start > end and wanted not in number.readings.values() and number.start - end < TIP_CHARACTERS:
            continue
        *above, line = text[max(number.start - LABEL_CHARACTERS, 0) : number.start].split("\n")
        is_beside_label = bool(re.search(r"[^\W\d_]{3}|[^\W\d_a-zA-Z]{2}", line))
        label = line if is_beside_label else next((each for each in reversed(above) if each.strip(" :")), "")
        looks_like_money = not spelling.isdigit() or bool(currency_beside(text, number.start, number.end))
        readings = [each for each in number.readings.values() if each == wanted]
        size = (readings or likely_sizes(field, number, source))[0]
        amounts.append(Amount(size, label, is_beside_label, looks_like_money, bool(number.is_negative)))
    if any(each.looks_like_money for each in amounts if wanted in (None, each.size)):
        # A tax of 150 has no separator, even beside a subtotal of 1,500.
        return [each for each in amounts if each.looks_like_money or (each.is_beside_label and each.size > 9)]
    return amounts
