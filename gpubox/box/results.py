"""Reads what a box has copied to its `results` bucket. provision/agent/uploader.py writes it, under gpubox/BOX_ID/:

box.json             every job's record, the cost so far, when the box booted, and why it stopped
jobs/N/job.json      one job's record
jobs/N/log           its log
jobs/N/curves.json   the curves of its metrics
metrics/N00.json     the digests of the metrics of a hundred jobs
jobs/N/files/...     its kept files
cancel/N             an empty file from `gpubox cancel`, while the box was off
"""

import io
import json
import re
import tempfile
from collections import deque
from collections.abc import Iterable, Sequence
from typing import BinaryIO, TypeVar

from gpubox.box import models
from gpubox.box.boxes import Box
from gpubox.box.protocol import BucketReport, Curves, Digest
from gpubox.core import threads
from gpubox.core.errors import UserError
from gpubox.providers.abilities import Bucket
from gpubox.providers.resources import StoredFile, results_folder

_T = TypeVar("_T")
#: provision/agent/uploader.py has the same number.
_PAGE = 100
#: The clouds' clients keep this many connections.
_AT_ONCE = 10


class Results:
    def __init__(self, box: Box) -> None:
        self._bucket, self._top = box.cloud.require(Bucket, box.record.results), results_folder(box.record.box_id)
        self.place = f"{box.record.results}/{self._top}"

    def read_report(self) -> BucketReport:
        contents = io.BytesIO()
        if not self._bucket.download(f"{self._top}/box.json", contents):
            raise UserError(
                f"There is nothing in {self.place}.",
                "Once the box runs, 'gpubox status' says whether it can write there.",
            )
        try:
            # msgspec's own parser would refuse a command line that is not valid UTF-8.
            report = BucketReport.parse(json.loads(contents.getvalue()))
        except ValueError:
            remedy = "If a newer gpubox has set up the box, upgrade yours. Otherwise the box's next job rewrites it."
            raise UserError(f"{self.place}/box.json cannot be read.", remedy) from None
        if not report.takes_cancels or all(job.is_finished for job in report.jobs):
            return report
        asked = {file.key.rpartition("/")[2] for file in self._bucket.files(f"{self._top}/cancel/")}
        due = [job.number for job in report.jobs if str(job.number) in asked and not job.is_finished]
        cancelled = {"state": "cancelled", "why": "cancelled", "paused": False}
        jobs = [job.changed(**cancelled) if job.number in due else job for job in report.jobs]
        pauses = [
            pause.changed(waiting=waiting)
            for pause in report.pauses
            if (waiting := [number for number in pause.waiting if number not in due])
        ]
        return report.changed(jobs=jobs, pauses=pauses)

    def cancel(self, numbers: Sequence[int]) -> None:
        """The box cancels these jobs when it next starts, before it runs any."""

        def ask(number: int) -> None:
            self._bucket.upload(f"{self._top}/cancel/{number}", b"")

        with threads.pool(_AT_ONCE) as pool:
            _ = [*map(ask, numbers[:1]), *pool.map(ask, numbers[1:])]

    def digests(self, numbers: Iterable[int]) -> dict[int, Digest]:
        names = {f"metrics/{number // _PAGE * _PAGE}.json" for number in numbers}
        pages = self._read_each(names, dict[int, Digest])
        return {number: digest for page in pages.values() for number, digest in page.items()}

    def curves(self, numbers: Iterable[int]) -> dict[int, Curves]:
        names = {f"jobs/{number}/curves.json": number for number in numbers}
        return {names[name]: found for name, found in self._read_each(names, Curves).items()}

    def _read_each(self, names: Iterable[str], model: type[_T]) -> dict[str, _T]:
        """Leaves out the files that are not there."""

        def read(name: str) -> tuple[str, _T | None]:
            if not self._bucket.download(f"{self._top}/{name}", contents := io.BytesIO()):
                return name, None
            try:
                return name, models.parse(model, json.loads(contents.getvalue()))
            except ValueError:
                remedy = "If a newer gpubox has set up the box, upgrade yours. Otherwise start the box, and ask it."
                raise UserError(f"{self.place}/{name} cannot be read.", remedy) from None

        # The first request may have to find out how to sign in, so it goes alone.
        names = list(names)
        with threads.pool(_AT_ONCE) as pool:
            answers = [*map(read, names[:1]), *pool.map(read, names[1:])]
        return {name: found for name, found in answers if found is not None}

    def write_log(self, job: int, sink: BinaryIO, tail: int | None) -> bool:
        # A download seeks in its file, and `sink` may hold other output already.
        with tempfile.TemporaryFile() as log:
            found = self._bucket.download(f"{self._top}/jobs/{job}/log", log)
            log.seek(0)
            for line in log if tail is None else deque(log, tail):
                sink.write(line)
        return found

    def files(self, job: int) -> dict[str, StoredFile]:
        """The job's kept files, by their names in its folder."""
        folder = f"{self._top}/jobs/{job}/files/"
        return {file.key.removeprefix(folder): file for file in self._bucket.files(folder)}

    def sizes_by_job(self) -> dict[int, dict[str, int]]:
        """The names and sizes of the kept files of every job that has any."""
        found: dict[int, dict[str, int]] = {}
        for file in self._bucket.files(f"{self._top}/jobs/"):
            if match := re.match(rf"{self._top}/jobs/(\d+)/files/", file.key):
                found.setdefault(int(match[1]), {})[file.key[match.end() :]] = file.size
        return found

    def download(self, file: StoredFile, sink: BinaryIO) -> bool:
        return self._bucket.download(file.key, sink)
