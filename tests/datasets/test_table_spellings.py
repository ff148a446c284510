"""A file as people really save it gives the clean file's result, or says what is wrong."""

import numpy as np
import pandas as pd
import pytest

from augbench.datasets.errors import DataError


def with_line(text, number, line):
    lines = text.split("\n")
    return "\n".join([*lines[:number], line, *lines[number:]])


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


SPELLINGS = {
    "semicolons and decimal commas": lambda f: csv(f, sep=";", decimal=","),
    "tabs and decimal commas": lambda f: csv(f, sep="\t", decimal=","),
    "quoted decimal commas": lambda f: csv(f, decimal=","),
    "spaces": lambda f: csv(f, sep=" ").replace(" ", "   "),
    "spaces and decimal commas": lambda f: csv(f, sep=" ", decimal=","),
    "a space after each comma": lambda f: csv(f).replace(",", ", "),
    "bars": lambda f: csv(f, sep="|"),
    "BOM and CRLF": lambda f: csv(f, lineterminator="\r\n").encode("utf-8-sig"),
    "old Mac line ends": lambda f: csv(f, lineterminator="\r"),
    "UTF-16": lambda f: csv(f, sep="\t").encode("utf-16"),
    "Windows-1252": lambda f: ("Führerschein – März\n" + csv(f)).encode("cp1252"),
    "title rows": lambda f: "Morning ride, 14 March\n\nPhone,Pixel 7\nRate,50\n" + csv(f),
    "padded title rows": lambda f: "Morning ride,,,\nRate,50,,\n,,,\n" + csv(f),
    "a commented header": lambda f: "# " + csv(f, sep=" "),
    "units row": lambda f: with_line(csv(f), 1, "s,m/s2,m/s2,-"),
    "empty rows": lambda f: with_line(with_line(csv(f), 9, ""), 500, ",,,") + "\n \n",
    "a remark": lambda f: with_line(csv(f), 500, "# battery low, 5%"),
    "a total": lambda f: csv(f) + "Total,1.5,2.5,\n",
    "trailing separator": lambda f: csv(f).replace("\n", ",\n"),
    "all quoted": lambda f: csv(f, quoting=1),
    "an index column": lambda f: f.to_csv(),
    "columns reversed": lambda f: csv(f.iloc[:, ::-1]),
    "newest first": lambda f: csv(f[::-1]),
    "typographic minus": lambda f: csv(f).replace("-", "−"),
    "units in cells": lambda f: csv(f.assign(acc_x=f.acc_x.astype(str) + " g")),
    "label case and spaces": lambda f: (
        csv(f).replace("flat", " FLAT ", 3).replace("hole", "Hole", 2)
    ),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_same_result_as_the_clean_file(spelling, ride, save, load):
    frame = ride()
    dataset = load(save(SPELLINGS[spelling](frame)))
    windows = np.stack([frame[list(dataset.channels)][s : s + 50].T for s in range(0, 951, 10)])
    assert sorted(dataset.channels) == ["acc_x", "acc_y"]
    assert (windows.astype(np.float32) == dataset.X).all()
    assert dataset.classes == ("flat", "pothole")
    assert dataset.y.tolist() == [int(70 <= start % 200 <= 120) for start in range(0, 951, 10)]
    assert dataset.rate_hz == pytest.approx(50)


def stamps(form, cut=0):
    return lambda t: t.strftime(form).str[: -cut or None]


def since_1970(unit):
    return lambda t: t.as_unit(unit).asi8


CLOCKS = {
    "ISO": stamps("%Y-%m-%dT%H:%M:%S.%f"),
    "ISO with a zone": stamps("%Y-%m-%dT%H:%M:%S.%f+07:00"),
    "day first": stamps("%d/%m/%Y %H:%M:%S.%f"),
    "month first, AM and PM": stamps("%m/%d/%Y %I:%M:%S.%f %p"),
    "dots, and a comma": stamps("%d.%m.%Y %H:%M:%S,%f", 3),
    "milliseconds after a colon": stamps("%Y-%m-%d %H:%M:%S:%f", 3),
    "Java, whole seconds": stamps("%a %b %d %H:%M:%S GMT+07:00 %Y"),
    "compact": stamps("%y%m%dT%H%M%S%f", 3),
    "as in a file name": stamps("%Y-%m-%d_%H-%M-%S.%f"),
    "month name": stamps("%d %b %Y %H:%M:%S.%f"),
    "seconds since 1970": lambda t: t.as_unit("ms").asi8 / 1000,
    "milliseconds since 1970": since_1970("ms"),
    "nanoseconds since 1970": since_1970("ns"),
    "spreadsheet days": lambda t: t.as_unit("ms").asi8 / 86_400_000 + 25_569,
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_clocks_pass_midnight_and_show_a_gap(clock, ride, save, load):
    frame = ride()
    milliseconds = np.arange(1000) * 20 + 5000 * (np.arange(1000) >= 725)
    times = pd.Timestamp("2024-03-04 23:59:50") + pd.to_timedelta(milliseconds, "ms")
    dataset = load(save(frame.assign(time=CLOCKS[clock](times))))
    assert dataset.windows.start.tolist() == [*range(0, 676, 10), *range(725, 951, 10)]
    assert dataset.rate_hz == pytest.approx(50, rel=0.06)


def test_thousands_marks(ride, save, load):
    frame = ride().assign(acc_x=lambda f: (f.acc_x * 1000).round(1))
    english = frame.assign(acc_x=frame.acc_x.map("{:,}".format))
    german = english.assign(acc_x=english.acc_x.str.translate(str.maketrans(",.", ".,")))
    expected = load(save(frame)).X
    assert (expected == load(save(english)).X).all()
    assert (expected == load(save(german, sep=";", decimal=",")).X).all()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("9.97,oops,0.1,flat", "ride.csv, row 502, column acc_x: 'oops' is not a number"),
        ("9.97,0,5,0.1,flat", "ride.csv, row 502, column 5: the table has only 4 columns"),
        ("9.97,0,5,0,1,flat", "ride.csv has a stray separator .* line 502"),
        ("9.97,1e60,0.1,flat", "ride.csv, row 502, column acc_x: too large"),
        ('9.97,0.5,0.1,"flat', "stray separator or quote"),
    ],
)
def test_errors_name_the_file_row_and_column(line, message, ride, save, load):
    path = save("A title\n" + with_line(csv(ride()), 500, line))
    before = path.read_bytes()
    with pytest.raises(DataError, match=message):
        load(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "name", ["a.csv", "a.ts", "a.arff", "a.npz", "a.parquet", "A_TRAIN", "a.xlsx"]
)
@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\n\n",
        b"time,x,label\n",
        b"<html>404</html>",
        bytes(range(256)) * 9,
        b"1\n",
        b"1,2\n",
        b'"\n',
    ],
)
def test_rubbish_gets_one_line(name, content, save, load):
    with pytest.raises(DataError) as error:
        load(save(content, name))
    assert "\n" not in str(error.value)


def test_a_time_that_cannot_be_read_is_not_passed_over(ride, save, load):
    path = save(ride().assign(time=[f"tick #{row}" for row in range(1000)]))
    with pytest.raises(DataError, match="row 2, column time: 'tick #0' is not a time"):
        load(path)
    assert len(load(path, time="none").y) == 96
