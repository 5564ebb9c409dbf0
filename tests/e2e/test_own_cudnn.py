"""The user's own cuDNN reaches the box, from a bucket or a file. Chainer has no stand-in device, so its proof fails."""

import pytest

from tests.rig import internet, nvidia_downloads
from tests.rig.project import MACHINE_ONLY


@pytest.mark.slow
def test_from_a_bucket_and_from_a_file(new_project, cleanup, tmp_path):
    project = new_project("aws-g2-chainer", cudnnArchive="s3://mine/cudnn.tgz").init()
    cloud, archive = project.cloud, nvidia_downloads.cudnn_archive("8.0")
    s3 = cloud.client("s3")
    s3.create_bucket(Bucket="mine")
    s3.put_object(Bucket="mine", Key="cudnn.tgz", Body=archive)
    # The box takes nothing but HTTPS, so it fetches the signed address from moto through that.
    endpoint, certificate = cleanup.enter_context(internet.behind_tls(cloud.url, tmp_path))
    project.environment |= {"AWS_ENDPOINT_URL_S3": endpoint, "AWS_CA_BUNDLE": str(certificate)}

    def prepare(guest):
        nvidia_downloads.publish(guest)
        internet.trust(guest, "127.0.0.1")

    cloud.prepare = prepare
    output = project.up(status="failure")
    assert "installed cuDNN 8.0.5" in output
    assert "chainer sees 0 of 1 GPU(s): the driver works, so the framework cannot load" in output
    assert "X-Amz-Signature" not in output
    assert "cupy-cuda110" in project.ssh("pip list")

    # The signed address is new on every run, and that alone is no reason to run the step again.
    project.up(status="failure")
    assert cloud.guest.step_runs()["cudnn"] == 1

    (project.root / "my cudnn").write_bytes(archive + bytes(4))
    project.set(cudnnArchive="my cudnn")
    assert "installed cuDNN 8.0.5" in project.up(status="failure")
    project.destroy()
    assert cloud.leftovers() == []


@pytest.mark.slow
def test_every_node_of_a_cluster_is_sent_the_file(new_project):
    software = {"framework": "tensorflow==2.14.1", "cudnn": "8.9", "cudnnArchive": "cudnn.tar.xz"}
    project = new_project("aws-gpu", boot=False, nodes=2, **software).init()
    (project.root / "cudnn.tar.xz").write_bytes(nvidia_downloads.cudnn_archive("8.9"))
    project.up(*MACHINE_ONLY)
    output = project.pulumi("preview")
    assert "box-cudnn-archive" in output and "box-node1-cudnn-archive" in output
