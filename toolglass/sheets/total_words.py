"""Words that hint at a total or a balance. They are only one kind of evidence: see `totals.py`."""

import re

SUMS = (
    r"(?:grand|sub|sous|del(?=sum|total))?[ -]?(?:totals?|totale|totales|totais|totaux|totaal|totalt|sum"
    r"|summa|suma|somme|soma|somma)"
    r"|\w*summe|(?:ins)?gesamt(?:ergebnis|betrag)?|(?:teil)?ergebnis|eindtotaal|i alt|yhteensä"
    r"|razem|ogółem|celkem|spolu"
    r"|összesen|ukupno|toplam|jumlah|tổng(?: cộng)?|итого?|всего|разом|всього|σύνολο|ال[إا]جمالي|المجموع|סה\"כ|कुल"
)
# These scripts have no spaces between words.
UNSPACED = r"[合小总總累][计計]|[합소총]계|รวม"
STATISTICS = r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|durchschnitt|mittelwert|moyenne|promedio|平均"

HAS_TOTAL = re.compile(rf"\b(?:{SUMS})\b|{UNSPACED}", re.IGNORECASE)
IS_TOTAL = re.compile(rf"\W*(?:{SUMS}|{UNSPACED})(?: g[eé]n[eé]ral| geral)?\W*", re.IGNORECASE)
# “March total”, “Total spent” and “Total: 3” are not names, as “Total Care” may be.
NAMES_A_TOTAL = re.compile(
    rf".*(?:\b(?:{SUMS})|{UNSPACED})\W*|(?:{SUMS})(?:\s*[:(\d-].*| (?-i:[a-z]).*)", re.IGNORECASE
)
IS_STATISTIC = re.compile(rf"\W*(?:{STATISTICS})\W*", re.IGNORECASE)
MEANS_ALL = re.compile(
    r"(?:all|alle|tous|toutes|tod[oa]s|tutt[ie]|overall|combined|year to date|ytd|full year)\b", re.IGNORECASE
)
NAMES_A_BALANCE = re.compile(
    r"\b(?:opening|closing|beginning|starting|ending|previous|new) balance|\b(?:brought|carried) (?:forward|down)"
    r"|\bbalance (?:[bc]/?[fd]|forward)\b|^balance$|saldo\b|\bsolde\b|übertrag$|kontostand|остаток|繰越|期[初末]余额"
    r"|saldovortrag|(?:anfangs|end)bestand|à nouveau|^(?:in|ut)gående balans|\bсальдо|^devir$|^stan (?:począt|końc)",
    re.IGNORECASE,
)
# Davon and Dont are also names, so they count only in small letters or before a colon.
NAMES_A_PART = re.compile(
    r"\W*(?:(?:of which|thereof|darunter|waarvan|di cui|w tym|z toho|varav|heraf|hvorav|de l[oa]s cuales|d[oa]s quais"
    r"|в том числе|в т\. ?ч|из них|(?-i:davon|dont)|(?:davon|dont)(?= ?:))\b|うち|其中)",
    re.IGNORECASE,
)
MAY_BE_A_NAME = re.compile(r"new balance|^balance$", re.IGNORECASE)
HAS_ANY = re.compile("|".join(f"(?:{each.pattern})" for each in (HAS_TOTAL, NAMES_A_BALANCE)), re.IGNORECASE)
