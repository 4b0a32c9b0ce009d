#!/usr/bin/env python3
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Sums the single tests in Meson's testlog.json, and says why any were skipped."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

TAP_LINE = re.compile(r"^(not )?ok \d+ .*?(?: # SKIP (.*))?$", re.MULTILINE)


def main(log: Path) -> None:
    passed = failed = 0
    skipped: Counter[str] = Counter()

    for line in log.read_text().splitlines():
        program = json.loads(line)
        output = program["stdout"] or ""
        tests = TAP_LINE.findall(output)
        failures = sum(1 for not_ok, _ in tests if not_ok)

        skipped.update(reason for _, reason in tests if reason)
        passed += sum(1 for not_ok, reason in tests if not not_ok and not reason)
        if program["result"] not in ("OK", "SKIP"):
            failed += max(failures, 1)
        elif not tests and program["result"] == "OK":
            passed += 1
        elif not tests and not re.search(r"^1\.\.0", output, re.MULTILINE):
            skipped[f"{program['name']}: {output.strip()}"] += 1

    for reason, count in skipped.most_common():
        print(f"{count:4} skipped: {reason}")
    print(f"{passed} passed, {failed} failed, {sum(skipped.values())} skipped")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
