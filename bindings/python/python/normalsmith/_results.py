"""The result and warning types."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

T = TypeVar("T")
# An object of the command's `--json` output.
Record = dict[str, Any]


class NormalsmithWarning(UserWarning):
    """A job succeeded, but its result may not be the intended one."""

    __module__ = "normalsmith"


class Maps(dict[str, T]):
    """A dict from the name of each map to its array or file, with a `report` of the job."""

    __module__ = "normalsmith"

    def __init__(self, items: dict[str, T], format_report: Callable[[], str]) -> None:
        super().__init__(items)
        self._format_report = format_report

    @cached_property
    def report(self) -> Record:
        """What was detected and used, such as `kind`, `edge`, `range` and `relief_pixels`, and the `notes`."""
        report: Record = json.loads(self._format_report())
        return report

    def __getstate__(self) -> dict[str, Record]:
        return {"report": self.report}
