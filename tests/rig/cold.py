"""Guests as a cloud hands them over: a real kernel, no headers, no package lists and no cached wheels."""

import os
import re
import threading
import time
from unittest.mock import patch

from gpubox.providers.local import containers
from tests.rig.aws_cloud import AwsCloud, ec2_reply
from tests.rig.box import Box
from tests.rig.disks import Image
from tests.rig.guest import Guest

#: Like the clouds' images, this has no python3-venv.
_PACKAGES = f"{containers.IMAGE_PACKAGES},tmux,zstd,linux-image-cloud-amd64"
#: Debian's cloud kernel has no nouveau.
_HARDWARE = {"nouveau": None}


class _Uncached(Guest):
    is_lean = False

    def _borrow_wheels(self):
        pass

    def _return_wheels(self):
        pass


class ColdGuest(_Uncached):
    def _container(self, *words, user_data=""):
        if words[0] == "create":
            words = (*words[:2], _PACKAGES, *words[3:])
        super()._container(*words, user_data=user_data)

    def _add_hardware(self):
        super()._add_hardware()
        (self.root / f"boot/vmlinuz-{self.hardware.kernel}").unlink()


class ColdBox(Box):
    """A machine with a T4. If `equipped`, it comes with a driver and python3-venv."""

    def __init__(self, folder, equipped=False, os_name="debian-12", prepare=lambda guest: None, image=None):
        self._kind, self._prepare, self._image = _Uncached if equipped else ColdGuest, prepare, image
        super().__init__(folder, os_name, self._note_boot, gpu="T4", driver="535.0" if equipped else None, **_HARDWARE)

    def new_guest(self, user_data, os_name, hardware):
        return self._kind(user_data, os_name, hardware, self._image)

    def _note_boot(self, guest):
        self._prepare(guest)
        os.sync()
        self.booted_at = time.monotonic()


class _LargeImage(Image):
    """Its copy can take longer than a client waits for an answer, so it goes on after the call, as on AWS."""

    def __init__(self, root, os_name):
        self.copying = threading.Thread(target=super().__init__, args=(root, os_name))
        self.copying.start()


class ColdCloud(AwsCloud):
    #: How long the last machine's disk took to make. A real cloud does that before the boot.
    making_s = 0.0
    _launched_at = 0.0

    def warm_up(self, os_name):
        with patch("tests.rig.cloud.Guest", ColdGuest):
            super().warm_up(os_name)

    def prepare_image(self, image):
        self._launched_at = time.monotonic()
        super().prepare_image(image)

    def new_guest(self, *arguments, **hardware):
        with patch("tests.rig.cloud.Guest", ColdGuest):
            guest = super().new_guest(*arguments, **(_HARDWARE | hardware))
        os.sync()
        self.making_s = time.monotonic() - self._launched_at
        return guest

    def CreateImage(self, request):
        with patch("tests.rig.aws_cloud.Image", _LargeImage):
            return super().CreateImage(request)

    def _is_copying(self):
        return any(isinstance(disk, _LargeImage) and disk.copying.is_alive() for disk in list(self.disks.values()))

    def DescribeSnapshots(self, request):
        """A snapshot that is listed has its content fixed, so `bake` would put the box's identity back."""
        return ec2_reply("DescribeSnapshots", "<snapshotSet/>") if self._is_copying() else self._moto(request)

    def DescribeImages(self, request):
        response = self._moto(request)
        if self._is_copying():
            begun = re.sub("<snapshotId>.*?</snapshotId>", "", response.get_data(as_text=True))
            response.set_data(begun.replace(">available<", ">pending<"))
        return response
