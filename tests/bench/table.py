"""Prints samples as a Markdown table: table.py values|ratios TITLE <SAMPLES

A sample is a line with row, column and value between tabs. A value is a number and its unit, or
words. A ratio divides a sample by the first column's sample of the same round.
"""

import re
import statistics
import sys

MEASURE = re.compile(r"(\d+(?:\.\d+)?)( \S+)?")


def figure(number):
    decimals = 0 if number >= 100 else 1 if number >= 10 else 2
    return f"{number:,.{decimals}f}"


def summary(numbers, unit=""):
    """The median, and the range of the middle half."""
    if len(numbers) == 1:
        return figure(numbers[0]) + unit
    low, median, high = map(figure, statistics.quantiles(numbers, method="inclusive"))
    return f"{median}{unit} ({low}–{high})"


def numbers_of(values):
    measures = [MEASURE.fullmatch(value) for value in values]
    return [float(measure[1]) for measure in measures] if all(measures) else None


def cell(values, base):
    if "failed" in values:
        return "**failed**"
    numbers = numbers_of(values)
    if not numbers:
        return "; ".join(dict.fromkeys(values))
    unit = MEASURE.fullmatch(values[0])[2]
    if base:
        return summary([number / divisor for number, divisor in zip(numbers, base)], " ×")
    return summary(numbers, unit) if unit else f"{statistics.median(numbers):,.0f}"


def print_row(cells):
    print("|", " | ".join(cells), "|")


def main(kind, title):
    rows, columns = {}, {}
    for line in sys.stdin:
        row, column, value = line.rstrip("\n").split("\t")
        rows.setdefault(row, {}).setdefault(column, []).append(value)
        columns[column] = None

    first, *others = columns
    print()
    print_row([title, *columns])
    print("|---|" + "--:|" * len(columns))
    for name, row in rows.items():
        base = numbers_of(row.get(first, [])) if kind == "ratios" else None
        print_row([name, cell(row.get(first, []), None),
                   *(cell(row.get(column, []), base) for column in others)])


if __name__ == "__main__":
    main(*sys.argv[1:])
