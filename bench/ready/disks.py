"""The least time that a cloud's default boot disk needs for the wheels, by its published throughput."""

from collections.abc import Iterator

from bench.ready.figure import Figure
from gpubox.providers.aws.volumes import BASELINE_THROUGHPUT

#: Bytes a second. Azure's is a 64 GB Standard SSD in its burst, by includes/disk-storage-standard-ssd-sizes.md in
#: MicrosoftDocs/azure-docs.
_THROUGHPUT = {"aws_disk_s": BASELINE_THROUGHPUT * 2**20, "azure_disk_s": 150e6}


def modelled(written_bytes: int) -> Iterator[Figure]:
    for key, throughput in _THROUGHPUT.items():
        yield Figure(key, written_bytes / throughput, {"GB": round(written_bytes / 1e9, 1)})
