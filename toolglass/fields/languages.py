"""Telling a document's language from a few words, for what that says about its dates and numbers.

Receipts are too short, and too full of names, for a statistical detector. These are words that bills use.
"""

import re
from collections import Counter

WORDS = {
    "en": "the and invoice receipt thank you your amount due paid cash change payment please with from",
    "de": "rechnung quittung summe gesamt gesamtbetrag betrag mwst ust und vom danke für zahlbar gutschrift beleg",
    "fr": "facture reçu ttc tva montant merci payer du les pour avec tél espèces règlement échéance",
    "es": "factura fecha importe gracias recibo boleta efectivo los por cantidad vencimiento su",
    "it": "fattura scontrino totale importo grazie imponibile contanti della ricevuta scadenza di",
    "pt": "fatura nota obrigado obrigada pagamento emissão cnpj não troco dinheiro vencimento cupom contribuinte",
    "nl": "factuur factuurdatum totaal btw bedrag betalen bedankt het een voor kassabon",
    "sv": "kvitto att betala summa totalt tack och belopp förfallodatum",
    "da": "kvittering beløb beløp alt tak takk og dato mva forfall",
    "fi": "lasku kuitti yhteensä alv kiitos päivämäärä eräpäivä",
    "pl": "paragon razem zapłaty sprzedaży wystawienia nip kwota dziękujemy",
    "cs": "celkem dph účtenka úhradě částka děkujeme vystavení spolu",
    "hu": "számla nyugta összesen áfa fizetendő kelt végösszeg",
    "ro": "factură plată plata bon mulțumim emiterii",
    "tr": "toplam tarih kdv tutar fiş teşekkürler nakit",
    "id": "jumlah tanggal pukul tunai kembali bayar harga ppn jl struk",
    "ms": "tarikh resit sila baki terima kasih",
    "vi": "hóa đơn tổng cộng ngày tiền thanh toán",
}
SCRIPTS = {
    "ru": "а-яі",
    "el": "α-ω",
    "he": "א-ת",
    "ar": "ء-ي",
    "th": "ก-ฮ",
    "hi": "अ-ह",
    "ko": "가-힣",
    "zh": "ぁ-ヿ一-鿿",
}
LANGUAGE_OF_WORD = {word: language for language, words in WORDS.items() for word in words.split()}
SAMPLED_CHARACTERS = 20_000
FEWEST_LETTERS = 6

DECIMAL_POINT = {"en", "ms", "he", "th", "hi", "ko", "zh"}
# These are written with a decimal point in some countries and a comma in others.
EITHER_MARK = {"es", "ar"}
YEAR_FIRST = {"zh", "ko", "hu", "sv"}


def language_of(text: str) -> str | None:
    """Return the language that clearly leads in a text. Japanese counts as Chinese, and Cyrillic as Russian."""
    sample = text[:SAMPLED_CHARACTERS].casefold()
    words = set(re.findall(r"[^\W\d_]+", sample))
    votes = Counter(LANGUAGE_OF_WORD[word] for word in words & LANGUAGE_OF_WORD.keys())
    # A short word alone may be part of a name, as in “Café du Monde”.
    telling = {LANGUAGE_OF_WORD[word] for word in words & LANGUAGE_OF_WORD.keys() if len(word) > 4}
    for language, letters in SCRIPTS.items() if not sample.isascii() else ():
        votes[language] = len(re.findall(f"[{letters}]", sample)) * 2 // FEWEST_LETTERS
    (first, most), (_, second) = [*votes.most_common(2), ("", 0), ("", 0)][:2]
    return first if most >= 2 * second and (most > 1 or first in telling) else None


def decimal_mark_in(language: str | None) -> str | None:
    if language is None or language in EITHER_MARK:
        return None
    return "." if language in DECIMAL_POINT else ","
