"""What gpubox and a box's agent tell each other, over SSH and through the results bucket.

provision/agent/ is the other side. Times are in seconds since the epoch, and money is in USD.
"""

from typing import Any, Literal, NamedTuple

from msgspec import field

from gpubox.box import migrations
from gpubox.box.models import BoxPath, Message

#: provision/agent/agent.sh has the same number. Raise both when the commands need more of the agent than it did.
VERSION = 6

#: A whole number stays one, so that the commands' JSON shows it as the agent sent it.
Number = int | float


class Terminal(Message, frozen=True):
    #: TERM, and the rows and columns with which the job begins.
    name: str
    size: tuple[int, int]


class Order(Message, frozen=True):
    """A request for one job."""

    script: str = ""
    #: The job's working folder, relative to the home folder.
    folder: str = "."
    name: str = ""
    #: The user typed this very name, so the agent may not change it to make it unique.
    own_name: bool = False
    keep: list[str] = []
    restart: bool = False
    stop_after: bool = False
    detached: bool = False
    queue: bool = False
    gpus: int | None = None
    #: The job runs in its own copy of the project.
    has_copy: bool = field(default=False, name="copy")
    no_sync: bool = False
    server: bool = False
    end_with_main: bool = False
    #: The most seconds that the job may run, over all of its restarts.
    timeout: int | None = None
    #: The job is a rehearsal, in which it has so many seconds after the spot notice.
    rehearse: int | None = None
    #: The number of the failed job that this one repeats.
    retry_of: int | None = None
    #: The values of --each. The box makes one sweep of the orders that have some, unless they name their `sweep`.
    values: dict[str, str] = {}
    #: A sweep has the number of its first job, so that it is never used again either.
    sweep: int | None = None
    #: The jobs that must succeed before this one starts.
    after: list[int] = []
    #: The job whose files this one starts with.
    files_of: int | None = None
    #: The box takes the order only if it has this revision. The job does not keep it.
    revision: str | None = None
    #: The job reads what the user gives it, and with `terminal` it does so on a terminal.
    takes_input: bool = field(default=False, name="input")
    terminal: Terminal | None = None
    #: The job's own variables. The box takes them out of the order, and leaves their names in `variables`.
    env: dict[str, str] = {}
    #: Names with no `env` stand for the variables of the job of `retry_of`.
    variables: list[str] = []
    #: Those that are not masked in the log.
    plain_variables: list[str] = []

    def for_box(self, box_id: str, batch: str) -> dict[str, Any]:
        """The agent takes a `batch` only once, so it is safe to send the orders again."""
        return {"box": box_id, "batch": batch} | self._declared(
            {"script", "folder", "restart", "stopAfter", "detached"}
        )

    def __repr__(self) -> str:
        """The variables may be secrets."""
        return Message.__repr__(self.changed(env={}))


class Revision(Message, frozen=True):
    """What must be known of a box before it is updated beside its jobs."""

    #: Empty if an earlier release has set the box up. It ends with its slash while an update is unfinished.
    revision: str
    hours_up: float
    #: The unfinished jobs that have no environment of their own.
    sharing_jobs: list[int]


class Usage(Message, frozen=True):
    """A job's readings, over all of its runs. None stands for what is not known. 100% of the CPU is one core."""

    cpu_percent: Number | None = None
    peak_cpu_percent: Number | None = None
    mean_memory_gb: Number | None = None
    peak_memory_gb: Number | None = None
    #: What the box has.
    cores: int = 0
    memory_gb: Number = 0
    #: The load is a mean over the GPUs that the job has open. The memory is that on the fullest, out of its whole.
    gpus_opened: int = 0
    gpu_percent: Number | None = None
    peak_gpu_percent: Number | None = None
    mean_gpu_memory_gb: Number | None = None
    peak_gpu_memory_gb: Number | None = None
    gpu_memory_gb: Number | None = None
    #: For how long the load of its GPUs is known, and for how much of that they rested while the CPUs were full.
    gpu_seconds: int = 0
    cpu_bound_seconds: int = 0
    #: Another program had one of its GPUs open.
    gpu_shared: bool = False
    #: Its framework takes most of a GPU's memory, whatever it needs.
    gpu_reserved: bool = False
    never_opened_gpu: bool = False


class Job(Order, frozen=True, kw_only=True):
    """An order, and how it has gone. `gpus` is the number that the job got."""

    number: int = field(name="job")
    name: str
    #: "unknown" is for a job that was last seen running on a box which is now off.
    state: Literal["queued", "running", "interrupted", "ended", "cancelled", "unknown"]
    #: The id of the box that took the order. A disk that was made from a snapshot holds another box's jobs.
    box: str = ""
    #: The exit status, once the state is "ended".
    status: int | None = None
    #: Words for the user on how the job ended, or on what it waits for.
    why: str = ""
    #: The line of its log that says why it failed, and the latest line of one that is running.
    error: str | None = None
    latest_line: str = ""
    started: Number | None = None
    ended: Number | None = None
    seconds: int | None = None
    cost: Number | None = None
    usage: Usage | None = None
    #: It is running, and has long printed nothing. An idle job has not worked either.
    quiet: Literal["idle", "silent"] | None = None
    gpus_asked: int | None = None
    #: The processes that are still running after the job's command has ended.
    left: list[str] = []
    #: The project's git commit, and whether the synced files differed from it. None outside a repository.
    commit: str | None = None
    dirty: bool | None = None
    #: A digest of the locked packages that the job started with, and the version of the NVIDIA driver.
    lock: str | None = None
    driver: str | None = None
    #: The job of `after` that did not succeed, so that this one was cancelled without running.
    blocked_by: int | None = None
    #: `jobs --rm` has deleted its files.
    removed: bool = False
    #: In a bucket's report: the first of the files that did not fit the default of `keep`, and how many did not.
    left_out: list[str] = []
    left_out_count: int = 0
    #: In a bucket's report: the job's links to its own folders, such as `latest`, with the names of those.
    links: dict[BoxPath, BoxPath] = {}
    #: Its `run` has given the user its outcome.
    outcome_given: bool = False
    #: It is queued, and a `Pause` holds it.
    paused: bool = False

    @property
    def has_own_name(self) -> bool:
        return self.name != f"job-{self.number}"

    @property
    def outcome(self) -> str:
        """The state, but "succeeded" or "failed" for a job that has ended, and "paused" for one that is."""
        if self.paused:
            return "paused"
        return self.state if self.state != "ended" else "failed" if self.status else "succeeded"

    @property
    def is_finished(self) -> bool:
        return self.state in ("ended", "cancelled")

    @property
    def is_open(self) -> bool:
        """Whether the job will still run, now or at the box's next start."""
        return self.state in ("running", "queued", "unknown") or (self.state == "interrupted" and self.restart)

    @property
    def has_failed(self) -> bool:
        if self.blocked_by:
            return True
        return self.status != 0 if self.state == "ended" else self.state == "interrupted" and not self.restart


class Pause(Message, frozen=True):
    """A sweep whose jobs fail quickly with the same error."""

    sweep: int
    error: str
    #: The jobs that have caused the pause, those that it holds, and those whose success would still end it.
    failed: list[int]
    waiting: list[int]
    running: list[int]


class JobReport(Message, frozen=True):
    jobs: list[Job]
    #: The end of the latest jobs' logs, by job number.
    tails: dict[str, str] = {}
    #: The jobs that have ended and asked the box to stop.
    stop_asked_by: list[int] = []
    #: A sentence for each GPU that the queue has set aside.
    gpu_faults: list[str] = []
    pauses: list[Pause] = []

    @classmethod
    def upgraded(cls, fields: Any) -> Any:
        return migrations.with_sweeps(fields)


class JobCache(JobReport, frozen=True, kw_only=True):
    """The last report that this computer has had from the box."""

    at: float


class BudgetTerms(Message, frozen=True):
    usd: float
    storage_hourly: float
    since: Number


class Meter(Message, frozen=True):
    """The box's own count of its running time and its cost."""

    hours: float
    usd: float
    at: float
    hourly_price: Number | None = None
    #: The box counts its disks and its address only once it has had a budget.
    storage_usd: float | None = None
    storage_hourly: float | None = None
    budget: BudgetTerms | None = None


class Watcher(Message, frozen=True):
    can_stop: bool
    idle_minutes: Number | None = None
    max_hours: Number | None = None
    #: What keeps the box awake.
    busy: str | None = None
    idle_seconds: int = 0
    trouble: str | None = None
    #: What delays the stop that a job has asked for.
    stop_waits_for: str | None = None
    meter: Meter | None = None


class Stop(Message, frozen=True):
    reason: str
    at: float
    #: "box", "cloud" or "shutdown".
    by: str | None = None


class Gpu(Message, frozen=True):
    """In place of a number, nvidia-smi may give a remark, such as [N/A] for the load under MIG."""

    name: str
    percent: str
    used_mib: str
    total_mib: str
    fault: str | None = None


class Disk(Message, frozen=True):
    free_gb: float
    total_gb: float


class Reporter(Message, frozen=True):
    """Each field is None if its setting is off, empty if it works, and otherwise the error."""

    results: str | None = None
    notify: str | None = None


class Fetched(Message, frozen=True):
    """A source of `data` that the box fetches."""

    path: str
    source: str
    #: "waiting", "looking", "fetching", "ready" or "failed", and the same in words, with the progress or the cause.
    state: str
    detail: str
    bytes: int
    total_bytes: int


class Overview(JobReport, frozen=True, kw_only=True):
    #: Why the box takes no jobs.
    unproven: str | None = None
    gpus: list[Gpu] = []
    disks: dict[str, Disk] = {}
    data: list[Fetched] = []
    services: list[str] = []
    watcher: Watcher | None = None
    last_stop: Stop | None = None
    reporter: Reporter | None = None


class BucketReport(JobReport, frozen=True, kw_only=True):
    """The box.json in a results bucket."""

    at: float
    booted: float = 0
    stop: Stop | None = None
    meter: Meter | None = None
    #: The jobs whose kept files may not all be in the bucket.
    unsaved: list[int] = []
    #: At its next start, the box looks in the bucket for jobs to cancel.
    takes_cancels: bool = False


class Metric(NamedTuple):
    """`last` may be NaN or infinite. The lowest and the highest are of the finite values, and NaN if there is none."""

    last: float
    step: float
    lowest: float
    highest: float


class Digest(Message, frozen=True):
    """What the box has read in a job's metric files."""

    metrics: dict[str, Metric] = {}
    #: Sentences on files that were left out.
    notes: list[str] = []
    #: Why the box could not read some files that are themselves in order.
    trouble: str = ""
    #: The job had ended, and all of its files were read.
    is_final: bool = False


#: Each metric's steps and values, thinned out. None stands for a value that is not finite.
Curves = dict[str, list[tuple[float, float | None]]]


class Receipt(Message, frozen=True):
    """The answer to a batch of orders."""

    numbers: list[int]
    #: What the first of the jobs waits for, unless that is the queue itself.
    waits_for: str
    report: JobReport

    @classmethod
    def upgraded(cls, fields: Any) -> Any:
        return {**fields, "report": JobReport.upgraded(fields.get("report"))}


class SyncResult(Message, frozen=True):
    sent: int
    removed: int
    #: The files that stay as the box has them, and why.
    kept: dict[BoxPath, str]


class JobFiles(Message, frozen=True):
    """Where a job's files are on the box."""

    number: int = field(name="job")
    state: str
    folder: BoxPath
    #: The files that the job made, relative to `folder`.
    outputs: list[BoxPath]
    #: Those that are links to others, with the names of those.
    links: dict[BoxPath, BoxPath]
    #: The folder of the code that its copy was made from.
    code: str | None
    #: The word that named the job is also a path in the home folder.
    is_also_a_path: bool


class MadeFile(NamedTuple):
    path: BoxPath
    #: What `gpubox pull` takes for this file.
    source: BoxPath
    size: int
    modified: int


class MadeFiles(Message, frozen=True):
    """The files that jobs have made, and that no bucket has."""

    #: The home folder, and the same with its links resolved.
    homes: tuple[BoxPath, BoxPath]
    files: list[MadeFile]
