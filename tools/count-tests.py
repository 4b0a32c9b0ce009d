#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Counts the single tests in some logs, each once, and says why any were skipped.

A log is Meson's testlog.json, or the TAP output of the program that the file is
named after. A test that failed in any log is failed. It is skipped only if it ran
in none.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path

TAP_LINE = re.compile(r"^(not )?ok \d+ (?:- )?(.*?)(?:: required, .*| # SKIP (.*))?$", re.MULTILINE)


class Outcome(IntEnum):
    """Of a test's outcomes, the greatest counts."""

    SKIPPED = 0
    PASSED = 1
    FAILED = 2


# The program and the test's name, its outcome, and the reason for a skip.
Result = tuple[tuple[str, str], Outcome, str]


def read_tap(program: str, output: str) -> Iterator[Result]:
    for not_ok, name, reason in TAP_LINE.findall(output):
        outcome = Outcome.FAILED if not_ok else Outcome.SKIPPED if reason else Outcome.PASSED
        yield (program, name), outcome, reason


def read_meson(log: str) -> Iterator[Result]:
    for run in map(json.loads, log.splitlines()):
        program = run["name"].split(" / ")[-1]
        output = run["stdout"] or ""
        tests = list(read_tap(program, output))
        yield from tests

        # The program is itself a test if its lines do not tell how it went.
        if run["result"] not in ("OK", "SKIP"):
            if all(outcome != Outcome.FAILED for _, outcome, _ in tests):
                yield (program, ""), Outcome.FAILED, ""
        elif not tests and run["result"] == "OK":
            yield (program, ""), Outcome.PASSED, ""
        elif not tests and not re.search(r"^1\.\.0", output, re.MULTILINE):
            yield (program, ""), Outcome.SKIPPED, f"{program}: {output.strip()}"


def main(logs: list[Path]) -> None:
    tests: dict[tuple[str, str], tuple[Outcome, str]] = {}

    for log in logs:
        text = log.read_text(errors="replace")
        results = read_meson(text) if log.suffix == ".json" else read_tap(log.stem, text)
        for test, outcome, reason in results:
            if test not in tests or outcome > tests[test][0]:
                tests[test] = outcome, reason

    reasons = Counter(reason for outcome, reason in tests.values() if outcome == Outcome.SKIPPED)
    for reason, count in reasons.most_common():
        print(f"{count:4} skipped: {reason}")

    counts = Counter(outcome for outcome, _ in tests.values())
    print(
        f"{counts[Outcome.PASSED]} passed, {counts[Outcome.FAILED]} failed, "
        f"{counts[Outcome.SKIPPED]} skipped"
    )


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
