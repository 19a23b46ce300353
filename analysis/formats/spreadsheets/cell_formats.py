"""A spreadsheet's cell as the text that it shows.

What depends on the reader's region is spelled one way: a decimal point, no thousands separator, and ISO
8601 for the default date formats.
"""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

REGIONAL_DATES = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}
TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|am/pm|y+|m+|d+|h+|s+|[#0?][#0?,.]*|\.0+|.', re.IGNORECASE)
ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, time):
        value = datetime.combine(date(1900, 1, 1), value)
    if isinstance(value, datetime):
        return _date_and_time(value, REGIONAL_DATES.get(number_format, number_format))
    return ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), str(value)).replace("\r\n", "\n")


def _number(value: float, number_format: str) -> str:
    general = str(value) if isinstance(value, int) else f"{value:.15g}"
    if number_format == "General":
        return general
    tokens = TOKEN.findall(number_format.split(";")[0])
    digits = [token for token in tokens if token[0] in "#0?"]
    if digits and "/" in tokens and "?" in digits[-1]:
        whole, fraction = divmod(Fraction(abs(value)).limit_denominator(10 ** len(digits[-1]) - 1), 1)
        text = " ".join(str(each) for each in (whole, fraction) if each) or "0"
        return f"-{text}" if value < 0 else text
    if len(digits) != 1:
        return general
    whole_digits, _, decimals = digits[0].replace(",", "").partition(".")
    scaled = Decimal(general).copy_abs() * 100 ** tokens.count("%")
    rounded = scaled.quantize(Decimal(1).scaleb(-len(decimals)), context=ROUNDING)
    before, _, after = f"{rounded:f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    figure = f"{before.zfill(whole_digits.count('0'))}.{after}".rstrip(".")
    text = "".join(figure if token is digits[0] else _literal(token) for token in tokens)
    return f"-{text.strip()}" if value < 0 and rounded != 0 else text.strip()


def _date_and_time(value: datetime, number_format: str) -> str:
    tokens = TOKEN.findall(number_format.split(";")[0])
    codes = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
    numbers = {"d": value.day, "m": value.month, "h": hour, "s": value.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    pieces = []
    for place, code in enumerate(codes):
        if code in names:
            pieces.append(value.strftime(names[code]))
        elif code[0] in numbers:
            # An m means minutes after hours or before seconds, and otherwise the month.
            minutes = code[0] == "m" and (
                any(other[0] == "h" for other in codes[max(place - 3, 0) : place])
                or any(other[0] == "s" for other in codes[place : place + 3])
            )
            pieces.append(str(value.minute if minutes else numbers[code[0]]).zfill(len(code)))
        elif code.startswith(".0"):
            pieces.append(f".{value.microsecond:06}"[: len(code)])
        else:
            pieces.append(_literal(tokens[place]))
    return "".join(pieces)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token.removeprefix("\\").strip('"')
