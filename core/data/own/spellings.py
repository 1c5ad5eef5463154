"""This module defines the ways in which people write a number, a date, or that they have neither."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "n.a.", "n.a", "nan", "null", "nil", "nat", "<na>", "missing", "\\n", "(blank)", "(null)"}
MISSING |= {"-", "--", "---", "–", "—", "?", ".", "#n/a", "#na", "#null!", "#div/0!", "#value!", "#ref!", "#num!"}
NOT_A_NUMBER = MISSING | {"none", "unknown", "inf", "-inf"}  # the first two are answers in a column of words

SPACES = "\u00a0\u202f\u2009 "
DECORATION = rf"[$€£¥₹{SPACES}]|^(?:USD|EUR|GBP|CHF)|(?:USD|EUR|GBP|CHF)$|^'"
FIRST_GROUP = r"[1-9]\d{0,2}"
OTHER_MARKS = str.maketrans("\u066b\u066c\u066a\uff0e\uff0c\uff0d\uff0f\uff1a\uff05", ".,%.,-/:%")  # Arabic, and wide
LONGEST = 40  # letters of a number or a date

CLOCK = r"(?:[T ,]+(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[AP]M)?)?"
ZONE = r" ?(?:Z|UTC|[-+]\d\d:?\d\d)?"  # left out of account: a time counts as its clock showed it
DATE = rf"^(?P<a>\d{{1,4}}|[A-Z]{{3,9}})[-/., ]+(?P<b>\d{{1,2}}|[A-Z]{{3,9}})[-/., ]+(?P<c>\d{{1,4}}){CLOCK}{ZONE}$"
MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
SOON, FAR = 10, 40  # years ahead, for dates that are due soon and for those that run on from the present
SHORT_YEARS = "Two-digit years are read as {} to {}; write four digits if that is wrong."


@dataclass(frozen=True)
class Readings:
    """This class holds the values under each of two conventions, with NaN where a text does not fit it."""

    by: dict[str, np.ndarray]
    note: str = ""  # It names anything that was assumed under both.

    @property
    def fitting(self) -> list[str]:
        """Return the conventions that read the most."""
        counts = {name: np.isfinite(values).sum() for name, values in self.by.items()}
        return [name for name, count in counts.items() if count == max(counts.values())]

    @property
    def ambiguous(self) -> bool:
        first, *others = (self.by[name] for name in self.fitting)
        return not all(np.array_equal(first, other, equal_nan=True) for other in others)


def in_ascii_digits(texts: pd.Series) -> pd.Series:
    """Write the digits of any script, and their marks, as those that the patterns here know."""
    foreign = (texts.str.contains(r"[^\x00-\x7f]") & (texts.str.len() <= LONGEST)).to_numpy(bool)
    if not foreign.any():
        return texts
    letters = set("".join(texts[foreign]))
    table = {ord(letter): str(unicodedata.decimal(letter)) for letter in letters if letter.isdecimal()}
    return texts.mask(foreign, texts[foreign].str.translate({**OTHER_MARKS, **table}))


def read_numbers(texts: pd.Series) -> Readings:
    """Read numbers by each decimal mark. They may have grouped thousands, a currency, a percent sign or brackets."""
    plain = texts.str.replace("−", "-").str.replace("(\\d)['\u2019](\\d{3})", r"\1\2", regex=True)
    plain = plain.str.replace(DECORATION, "", regex=True).str.replace(r"^\((.*)\)$|^(.*\d)-$", r"-\1\2", regex=True)
    scale = np.where(plain.str.endswith("%").to_numpy(bool), 100, 1)
    plain = plain.str.removesuffix("%").str.removeprefix("+")
    return Readings({mark: _with_mark(plain, mark, group) / scale for mark, group in (".,", ",.")})


def _with_mark(texts: pd.Series, mark: str, group: str) -> np.ndarray:
    point, thousands = re.escape(mark), re.escape(group)
    whole = (
        rf"\d+|{FIRST_GROUP}(?:{thousands}\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"  # or as in India
    )
    fits = texts.str.fullmatch(
        rf"-?(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d{{1,2}}|[eE][-+]\d{{3}})?"
    ).to_numpy(bool)
    values = np.full(len(texts), np.nan)
    values[fits] = texts[fits].str.replace(group, "").str.replace(mark, ".").astype("float64[pyarrow]")
    return values


def read_dates(texts: pd.Series) -> Readings:
    """Read dates as days since 1970, in the orders `dmy` and `mdy`.

    A leading year or a month's name leaves no choice.
    """
    import pyarrow

    tidy = texts.str.upper().str.replace(r"^[A-Z]{3,9}DAY,? |(\d)(?:ST|ND|RD|TH)\b", r"\1", regex=True)
    tidy = tidy.str.replace(r"^(\d{4})-(\d\d)$", r"\1-\2-01", regex=True)
    parts = tidy.astype(pd.ArrowDtype(pyarrow.string())).str.extract(DATE).fillna("")
    a, b, c, hour, minute, second = (_count(parts[name]) for name in ("a", "b", "c", "hour", "minute", "second"))
    year_first, month_first, day_first = (
        parts[name].str.fullmatch(form).to_numpy(bool) for name, form in (("a", r"\d{4}"), ("a", r"\D+"), ("b", r"\D+"))
    )
    short = (parts.c.str.len() == 2).to_numpy(bool) & ~year_first
    last = _last_year(c[short], date.today().year)
    year = np.where(year_first, a, np.where(short, _in_full(c, last), c))
    half = parts.half.to_numpy(str)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "PM"))
    time = np.nan_to_num(hour * 3600 + minute * 60 + np.nan_to_num(second)) / 86_400

    def days(month_leads: np.ndarray) -> np.ndarray:
        month, day = np.where(month_leads, a, b), np.where(year_first, c, np.where(month_leads, b, a))
        stamps = pd.to_datetime({"year": year, "month": month, "day": day}, errors="coerce")
        return np.where((year >= 1000) & (month <= 12) & (day <= 31), to_days(stamps), np.nan) + time

    note = SHORT_YEARS.format(last - 99, last) if short.any() else ""
    return Readings({"dmy": days(month_first), "mdy": days(~year_first & ~day_first)}, note)


def _last_year(short: np.ndarray, now: int) -> int:
    """Return the end of the hundred years in which a column's two-digit years lie.

    That is the present year, as for dates of birth, unless the column plainly looks ahead: all of its years lie near
    the present, or they run on from it without a gap.
    """
    years = np.unique(_in_full(short, now + 50))
    past, ahead = years[years <= now], years[years > now]
    if not len(ahead):
        return now
    soon = now - 2 * SOON <= years[0] and years[-1] <= now + SOON
    running_on = len(past) and years[-1] <= now + FAR and np.diff([past[-1], *ahead]).max() <= 2
    return now + 50 if soon or running_on else now


def _in_full(short: np.ndarray, last: int) -> np.ndarray:
    return last - (last - short) % 100


def _count(part: pd.Series) -> np.ndarray:
    """Read digits, or a month's name, as a number."""
    codes, texts = pd.factorize(part)
    months = {name: number for number, name in enumerate(MONTHS, start=1)}
    return np.array([int(text) if text.isdigit() else months.get(text[:3], np.nan) for text in texts], float)[codes]


def to_days(stamps: pd.Series) -> np.ndarray:
    moments = stamps.dt.tz_localize(None).to_numpy("datetime64[s]")
    whole = moments.astype("datetime64[D]")
    return (whole - np.datetime64(0, "D")) / np.timedelta64(1, "D") + (moments - whole) / np.timedelta64(1, "D")
