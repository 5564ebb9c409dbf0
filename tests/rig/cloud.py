"""What the two stand-in clouds have in common: an HTTP server, faults on request, and guests."""

import json
import logging
import re
import threading
from dataclasses import replace

from werkzeug import Request, Response
from werkzeug.serving import make_server

from gpubox import catalog
from tests.rig.address import CALLER
from tests.rig.guest import Guest, Hardware


def as_json(value, status=200):
    return Response(json.dumps(value), status, content_type="application/json")


class StandInCloud:
    name = ""

    def __init__(self, boot=True):
        """With `boot` off, machines exist only on paper."""
        self.boot = boot
        self.caller = CALLER
        #: What the next guest gets, besides the GPUs of its size.
        self.hardware = Hardware()
        #: Called with each new guest before it boots.
        self.prepare = lambda guest: None
        self.guests, self.disks, self.addresses = {}, {}, {}
        #: The name of every call, in order.
        self.calls = []
        self._faults = {}
        self._closing = threading.Event()
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self._server = make_server("127.0.0.1", 0, Request.application(self._handle), threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def fail(self, call, error):
        """Makes every call whose name matches fail with this error code, or "hang"; None ends that."""
        self._faults[call] = error

    def _handle(self, request):
        if request.path == "/caller":
            return Response(f"{self.caller}\n")
        call = self.name_of(request)
        self.calls.append(call)
        for pattern, error in self._faults.items():
            if error and re.fullmatch(pattern, call):
                if error == "hang":
                    self._closing.wait(60)
                return self.error(request, error)
        return self.answer(call, request)

    def new_guest(self, key, size_name, os_name, user_data, **hardware):
        size = catalog.sizes(self.name)[size_name]
        hardware = replace(self.hardware, gpu=size.gpu, count=size.gpus, nvswitch=size.nvswitch, **hardware)
        self.guests[key] = Guest(user_data, os_name, hardware)
        self.prepare(self.guests[key])
        return self.guests[key]

    @property
    def guest(self):
        (only,) = self.guests.values()
        return only

    @property
    def address(self):
        (only,) = self.addresses.values()
        return only

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        for address in self.addresses.values():
            address.close()
        for thing in [*self.guests.values(), *self.disks.values()]:
            thing.remove()
