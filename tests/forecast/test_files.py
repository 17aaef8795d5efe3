"""Series as people save them, and what is refused."""

import random
import re
import unittest
from datetime import datetime, timedelta, timezone

from forecast.forecasting import ForecastCase
from forecast.generated import HOUR, START, Kind, stamps, table
from nnet.harness import command
from support.commands import ROOT, run, succeed

CLEAN = Kind(150, HOUR, (24,)).csv(1, channels=2)
LINES = CLEAN.splitlines(keepends=True)


def respelled(pattern):
    return re.sub(
        r"^\d[^,]*", lambda m: datetime.fromisoformat(m[0]).strftime(pattern), CLEAN, flags=re.M
    )


def with_line(number, text):
    return "".join([*LINES[: number - 1], text, *LINES[number:]])


def counted(times):
    return table(times, [t % 5 for t in range(len(times))])


class Spellings(ForecastCase):
    def test_the_sample(self):
        lines = succeed(command("forecast", ROOT / "samples/forecast/cafe.csv")).splitlines()
        self.assertEqual((lines[0], len(lines)), ("time,visitors,temperature", 73))
        self.assertRegex(lines[1], r"^2024-05-27T00:00,[\d.]+,[\d.]+$")

    def test_layouts_give_the_clean_forecast(self):
        european = CLEAN.replace(",", ";").replace(".", ",")
        layouts = {
            "semicolons": european,
            "tabs": CLEAN.replace(",", "\t"),
            "spaces": CLEAN.replace(",", "  "),
            "padded": CLEAN.replace(",", " , "),
            "quoted": re.sub(r"([^,\n]+)", r'"\1"', CLEAN),
            "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
            "old mac": CLEAN.replace("\n", "\r"),
            "no last line end": CLEAN.rstrip(),
            "title": "Sales, 2023\n\n" + CLEAN,
            "a year as title": "2023\n" + CLEAN,
            "a date as title": "2023-03-05\n" + CLEAN,
            "padded title": "Sales in the north;;\n;;\n" + european + ";;\n",
            "details": "Exported,2023-03-05\nRows,150\n" + CLEAN,
            "units": with_line(1, LINES[0] + ",kg,m\n"),
            "units with a dash": with_line(1, LINES[0] + "-,kg,m\n"),
            "empty rows": CLEAN.replace("0\n", "0\n\n,,\n"),
            "trailing separators": CLEAN.replace("\n", ",\n"),
        }
        expected = self.forecast(CLEAN)
        for name, text in layouts.items():
            with self.subTest(name):
                self.assertEqual(self.forecast(text), expected)

    def test_dates_give_the_clean_forecast(self):
        expected = self.forecast(CLEAN)
        for pattern in [
            "%d.%m.%Y %H:%M",
            "%d/%m/%Y %H:%M",
            "%-m/%-d/%y %-I:%M %p",
            "%Y/%m/%d %-H:%M",
            "%d-%b-%Y %H:%M",
            '"%a, %B %-d, %Y %-I %p"',
            "%Y%m%dT%H%M",
            "%Y%m%d%H",
            "%Y%m%d%H%M",
            "%Y年%-m月%-d日 %H:%M",
        ]:
            with self.subTest(pattern):
                self.assertEqual(self.forecast(respelled(pattern)), expected)

    def test_other_forms_of_time_give_the_same_values(self):
        def converted(convert):
            times = [convert(START + i * HOUR) for i in range(150)]
            return re.sub(r"^\d[^,]*", lambda _: times.pop(0), CLEAN, flags=re.M)

        def in_zone(time):
            zone = timezone(HOUR * (1 if time < START + 70 * HOUR else 2))
            return time.replace(tzinfo=timezone(HOUR)).astimezone(zone).isoformat()

        epoch, serial = datetime(1970, 1, 1), datetime(1899, 12, 30)
        forms = {
            "1677754800": converted(lambda t: f"{(t - epoch).total_seconds():.0f}"),
            "1677754800000": converted(lambda t: f"{(t - epoch).total_seconds():.0f}000"),
            "2023-03-02T11:00": converted(lambda t: f"{(t - serial) / HOUR / 24:.8f}"),
            "2023-03-02 11:00:00": respelled("%Y-%m-%d %H:%M:%S"),
            "2023-03-02T11:00:00.000Z": respelled("%Y-%m-%dT%H:%M:%S.000Z"),
            "2023-03-02T12:00:00+02:00": converted(in_zone),
            "2023-03-02,11:00": respelled("%d.%m.%Y,%H:%M").replace("time", "date,time"),
            "2023-03-02T11:00:00": respelled("%Y%m%d%H%M%S"),
            "2023,3,2,11": respelled("%Y,%-m,%-d,%-H").replace("time", "Year,Month,Day,Hour"),
            "2,3,2023,11,0": respelled("%d,%m,%Y,%H,0").replace(
                "time", "day,month,year,hour,minute"
            ),
        }
        values = self.forecast(CLEAN, "--horizon=1").splitlines()[1].split(",", 1)[1]
        for time, text in forms.items():
            with self.subTest(time):
                self.assertEqual(
                    self.forecast(text, "--horizon=1").split("\n")[1], f"{time},{values}"
                )

    def test_one_column(self):
        numbers = "".join(f"{t % 3}.5\n" for t in range(30))
        self.assertEqual(self.forecast(numbers, "--horizon=2"), "0.5\n1.5\n")
        for body in numbers, numbers.replace(".", ","):
            text = "Report\nDaily sales\n" + body
            self.assertEqual(self.forecast(text, "--horizon=2"), "Daily sales\n0.5\n1.5\n")

    def test_a_first_row_with_one_value_keeps_the_columns(self):
        for separator, first in (",", "1"), (";", "1,5"), ("\t", "1"), ("\t", "1,5"):
            text = f"a{separator}b\n{first}{separator}\n" + f"{first}{separator}2\n" * 20
            expected = f"a,b\n{first.replace(',', '.')},2\n"
            self.assertEqual(self.forecast(text, "--horizon=1"), expected)
        self.assertEqual(self.forecast("1,\n" + "1,2\n" * 20, "--horizon=1"), "1,2\n")
        first, *times, last = stamps(21)
        text = f"{first},\n" + "".join(f"{time},2\n" for time in times)
        self.assertEqual(self.forecast(text, "--horizon=1"), f"{last},2\n")

    def test_an_empty_cell_in_one_column_keeps_its_step(self):
        lines, saved = [f"{t % 5}\n" for t in range(50)], self.folder / "saved"
        lines[47] = '""\n'
        self.assertEqual(self.forecast("x\n" + "".join(lines), "--horizon=2"), "x\n0\n1\n")
        self.forecast("".join(lines[:47]), "--checkpoint", saved)
        found = self.forecast("".join(lines[47:]), "--checkpoint", saved, "--horizon=2")
        self.assertEqual(found, "0\n1\n")

    def test_names_and_columns_stay_as_they_are(self):
        rows = "".join(f"{i % 2};{time};7\n" for i, time in enumerate(stamps(30)))
        self.assertEqual(
            self.forecast('"a,""b""";When;2020\n' + rows, "--horizon=1"),
            '"a,""b""",When,2020\n0,2023-02-25T11:00,7\n',
        )


class Calendars(ForecastCase):
    def assert_continued(self, times, count=6):
        self.assertEqual(
            self.column(counted(times[:-count]), 0, f"--horizon={count}"), times[-count:]
        )

    def test_steps_are_continued(self):
        days = [START + timedelta(days=i) for i in range(1500)]
        hours = [START + i * HOUR for i in range(400)]
        calendars = {
            "minutes": stamps(40, HOUR / 12),
            "weeks": [str(day.date()) for day in days[::7]],
            "thirty days": [str(day.date()) for day in days[::30]],
            "months": [f"{day:%Y-%m}" for day in days if day.day == 1],
            "month ends": [str((day - 24 * HOUR).date()) for day in days if day.day == 1],
            "quarters": [f"{2000 + i // 4}-Q{i % 4 + 1}" for i in range(30)],
            "years": [f"{year}-01-01" for year in range(1950, 1990)],
            "working days": [str(day.date()) for day in days[:60] if day.weekday() < 5],
            "office hours": [
                f"{t:%Y-%m-%d %H:%M}" for t in hours if t.weekday() < 5 and 9 <= t.hour < 17
            ],
            "times of day": [f"{t:%H:%M}" for t in hours[:46]],
            "nanoseconds": [str(1677754800123456000 + i * 10**7) for i in range(40)],
            "numbers": [f"{i / 4:g}" for i in range(40)],
        }
        for name, times in calendars.items():
            with self.subTest(name):
                self.assert_continued(times)

    def test_a_year_beside_a_month(self):
        rows = [f"{2010 + i // 12},{i % 12 + 1},{i % 3}\n" for i in range(38)]
        saved, header = self.folder / "saved", "year,month,sales\n"
        self.forecast(header + "".join(rows[:30]), "--checkpoint", saved)
        found = self.forecast(header + "".join(rows[30:35]), "--checkpoint", saved, "--horizon=3")
        self.assertEqual(found, header + "".join(rows[35:]))
        self.assert_text_refused(":32: the time", header + "".join(rows[:30]) + "2012,,1\n")

    def test_wobbling_times_keep_their_steps(self):
        rng = random.Random(1)
        times = [str(START + timedelta(seconds=60 * i + rng.randint(-4, 4))) for i in range(200)]
        self.assertEqual(self.values(counted(times), "--horizon=6"), [0, 1, 2, 3, 4, 0])

    def test_a_step_that_is_not_round_stays_so(self):
        for start, step, decimals in (0, 1 / 30, 6), (0, 1 / 30, 3), (2000, 1 / 12, 4):
            text = counted([f"{start + i * step:.{decimals}f}" for i in range(200)])
            self.assertAlmostEqual(
                float(self.column(text, 0)[-1]), start + 271 * step, delta=step / 50
            )

    def test_a_column_of_hours_is_a_channel(self):
        text = "hour,x\n" + "".join(f"{t % 24},1\n" for t in range(70))
        self.assertEqual(self.column(text, 0, "--horizon=3"), ["22", "23", "0"])

    def test_the_time_column_can_be_named(self):
        text = "x,n\n" + "".join(f"{t % 2},{t}\n" for t in range(40) if t != 20)
        self.assertEqual(self.forecast(text, "--horizon=1", "--time-column=N"), "x,n\n0,40\n")
        self.assert_text_refused('no column "m"', text, "--time-column=m")

    def test_ambiguous_dates_need_an_option(self):
        text = counted([f"{day:02}/01/2024" for day in range(1, 13)])
        self.assert_text_refused(':2: "01/01/2024" may have the day or the month first', text)
        self.assertEqual(self.column(text, 0, "--horizon=1", "--dates=dmy"), ["2024-01-13"])
        self.assertEqual(self.column(text, 0, "--horizon=1", "--dates=mdy"), ["2025-01-01"])
        dotted = counted([f"01.{day:02}.2024" for day in range(1, 13)])
        self.assertEqual(self.column(dotted, 0, "--horizon=1"), ["2025-01-01"])
        self.assertEqual(self.column(dotted, 0, "--horizon=1", "--dates=mdy"), ["2024-01-13"])
        months = [f"01/{month:02}/{year}" for year in (2023, 2024) for month in range(1, 13)]
        self.assertEqual(self.column(counted(months), 0, "--horizon=1"), ["2025-01-01"])

    def test_gaps_and_missing_values_are_reported(self):
        lines = counted(stamps(60)).splitlines(keepends=True)
        lines[10] = lines[10][:17] + "\n"
        lines[-1] = lines[-1][:17] + "NA\n"
        del lines[30:33]
        done = run(command("forecast", self.write("in.csv", "".join(lines)), "--horizon=2"))
        self.assertEqual(done.stdout, b"time,c0\n2023-02-26T17:00,0\n2023-02-26T18:00,1\n")
        self.assertIn(b"2 values missing, first on line 11", done.stderr)
        self.assertIn(b"3 steps missing in gaps, first before line 31", done.stderr)

    def test_the_hour_that_summer_time_repeats(self):
        times = stamps(60, start=datetime(2023, 10, 28))
        lines = counted(times).splitlines(keepends=True)
        self.assertEqual(
            self.forecast("".join(lines[:28] + lines[27:])), self.forecast("".join(lines))
        )

    def test_a_channel_with_one_value(self):
        for rows in 0, 10, 20:
            text = "a,b\n" + ",1\n" * rows + "7,1\n" + ",1\n" * (20 - rows)
            self.assertEqual(self.forecast(text, "--horizon=1"), "a,b\n7,1\n")

    def test_an_empty_channel(self):
        text = "a,b,c\n" + "1,,2\n" * 20
        self.assertEqual(self.forecast(text, "--horizon=1"), "a,b,c\n1,,2\n")


class Faults(ForecastCase):
    def test_bad_rows_name_their_line(self):
        time = LINES[49][:16]
        faults = {
            ':50: c1 holds "abc", which is not a number': with_line(50, f"{time},1,abc\n"),
            ':50: c0 holds "inf"': with_line(50, f"{time},inf,1\n"),
            ':2: c0 holds "x"': with_line(2, LINES[1][:16] + ",x,y\n"),
            ":50: the row has 2 columns, and not 3": with_line(50, f"{time},1\n"),
            ":50: the row has 4 columns": with_line(50, f"{time},1,2,3\n"),
            ":50: .* out of order: it repeats": with_line(50, LINES[48]),
            ":50: .* out of order: it is earlier": with_line(50, LINES[10]),
            ":3: .* out of order": "".join(LINES[:1] + LINES[:0:-1]),
            ':50: the time "2023-02-30T06:00" cannot': with_line(50, "2023-02-30T06:00,1,2\n"),
            ':2: the time "soon" cannot': with_line(2, "soon,1,2\n"),
            ":51: .* too soon .* 1 hour": with_line(50, f"{LINES[49]}{time[:-2]}10,1,2\n"),
            ":6: the history is too short: it has 5 rows": "".join(LINES[:6]),
            ":2: the history is too short": "".join(LINES[:2]),
            ":152: .* 1 row of values since a long gap": CLEAN + "9023-01-01T00:00,1,2\n",
            "no row of numbers": LINES[0],
            "there is no row": "",
            "no column of values": "".join(line.split(",")[0].strip() + "\n" for line in LINES),
            "too far off": counted([f"{year}-01-01" for year in range(9950, 9990)]),
        }
        for cause, text in faults.items():
            with self.subTest(cause):
                self.assert_text_refused(cause, text)

    def test_misuse(self):
        self.assert_refused("one SERIES", "forecast")
        self.assert_refused("none.csv: No such file", "forecast", self.folder / "none.csv")
        self.assert_refused("Is a directory", "backtest", self.folder)
        self.assert_text_refused("--horizon", CLEAN, "--horizon=0")
        self.assert_text_refused("blend, network", CLEAN, "--method=best")
        self.assert_text_refused("the bound must be", CLEAN, "--bound=99")

    def test_damaged_files_never_crash(self):
        rng = random.Random(1)
        for _ in range(120):
            text = bytearray("".join(LINES[:25]).encode())
            for _ in range(rng.randint(1, 3)):
                place = rng.randrange(rng.choice([60, len(text)]))
                text[place : place + rng.randint(0, 9)] = rng.choices(b'0199-:,;."\n Te', k=2)
            done = run(command("forecast", self.write("in.csv", bytes(text)), "--horizon=3"))
            self.assertIn(done.returncode, (0, 1), text)
            self.assertEqual(done.returncode == 0, done.stdout != b"", text)
            self.assertNotRegex(done.stderr, b"Sanitizer|runtime error|CRITICAL", text)


if __name__ == "__main__":
    unittest.main()
