from datetime import UTC, datetime

import pytest

from qbank.submissions.times import read_times


@pytest.mark.parametrize(
    "text",
    [
        *("2026-02-16 19:37", "2/16/2026 19:37:00", "16/02/2026 19:37", "16.02.26, 19:37"),
        *("2/16/26 7:37\u202fPM", "16-02-2026 7:37:00 p. m.", "16 February 2026  7:37 PM"),
        *("Monday, 16 February 2026, 7:37 PM", "16-Feb-26 19:37", "2026/02/16 7:37:00 pm IST"),
        f"{46069 + (19 * 60 + 37) / 1440:.8f}",  # 1 January 2026 is day 46023 in a spreadsheet
    ],
)
def test_spellings(text):
    (time,) = read_times([text])
    assert time.day_first == time.month_first == datetime(2026, 2, 16, 19, 37)


@pytest.mark.parametrize(
    "text",
    [
        *("2026/03/04 6:00:00 PM GMT+8", "2026/03/04 3:30:00 PM GMT+5:30", "2026-03-04T10:00:00Z"),
        *("2026/03/04 5:00:00 AM GMT-5", "2026-03-04 10:00:00 UTC", "2026-03-04 11:00:00 +0100"),
    ],
)
def test_zones(text):
    (time,) = read_times([text])
    assert time.day_first == time.month_first == datetime(2026, 3, 4, 10, tzinfo=UTC)


@pytest.mark.parametrize("text", ["", "soon", "10:30", "7", "31/31/2026", "2026-03-04 1:00 +99:00"])
def test_what_is_no_date(text):
    assert read_times([text]) == [None]


@pytest.mark.parametrize(
    ("others", "in_order", "months"),
    [
        ([], False, {3, 4}),
        (["3/16/2026 9:00"], False, {3}),
        (["16/3/2026 9:00"], False, {4}),
        (["4/3/2026 9:00"], False, {3, 4}),
        (["4/3/2026 9:00"], True, {3}),
        (["3/5/2026 9:00"], True, {3, 4}),
    ],
)
def test_the_column_settles_day_and_month(others, in_order, months):
    time = read_times(["3/4/2026 9:00", *others], in_order=in_order)[0]
    assert {time.day_first.month, time.month_first.month} == months


def test_dates_that_a_spreadsheet_may_have_turned_round_stay_in_doubt():
    converted, text = read_times(["2026-12-04 09:00:00", "13/04/2026 9:00"])
    assert {converted.day_first.month, converted.month_first.month} == {4, 12}
    assert text.day_first == text.month_first == datetime(2026, 4, 13, 9)


@pytest.mark.parametrize(
    "text",
    [
        *("16. Februar 2026  19:37", "lundi 16 février 2026, 19:37", "16 févr. 2026 19 h 37"),
        *("16 de febrero de 2026 19:37", "16 февраля 2026 19:37", "2026年 02月 16日 19:37"),
        *("2026/02/16 7:37:00 午後", "2026. 2. 16 오후 7:37:00", "2026/02/16 下午7:37:00"),
        *("16. 2. 2026 19:37", "16/02/2026 7:37:00 CH", "2026/02/16 7:37:00 ÖS"),
    ],
)
def test_other_languages(text):
    (time,) = read_times([text])
    assert time.day_first == time.month_first == datetime(2026, 2, 16, 19, 37)


def test_noon_and_midnight_keep_their_zone_in_another_language():
    midnight, noon = read_times([f"2026/03/04 12:05:09 {half} GMT+9" for half in ("午前", "午後")])
    assert midnight.day_first == midnight.month_first == datetime(2026, 3, 3, 15, 5, 9, tzinfo=UTC)
    assert noon.day_first == datetime(2026, 3, 4, 3, 5, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "months"),
    [("3/4/2026 9:00 午後", {3, 4}), ("3 listopada 2026 9:00", {10, 11})],
)
def test_a_doubtful_month_stays_in_doubt_in_any_language(text, months):
    (time,) = read_times([text])
    assert {time.day_first.month, time.month_first.month} == months
