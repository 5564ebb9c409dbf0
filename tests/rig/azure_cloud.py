"""Stand-in for Azure Resource Manager: keeps resources, refuses what Azure refuses, and boots real guests."""

import base64
import random
import re
import uuid

from gpubox import catalog
from tests.rig import azure_models
from tests.rig.address import PublicAddress, admits
from tests.rig.azure_market import Market
from tests.rig.cloud import StandInCloud, as_json
from tests.rig.guest import Disk

SUBSCRIPTION = "00000000-0000-0000-0000-000000000001"
TOKEN = "rig-token"
_IMAGES = {
    "Canonical:ubuntu-24_04-lts:server": "ubuntu-24.04",
    "Canonical:ubuntu-22_04-lts:server": "ubuntu-22.04",
    "Debian:debian-12:12-gen2": "debian-12",
    "Debian:debian-13:13-gen2": "debian-13",
}
_STATUS = {
    "AuthorizationFailed": 403,
    "TooManyRequests": 429,
    "ResourceNotFound": 404,
    "InvalidAuthenticationToken": 401,
}


class ArmError(Exception):
    pass


def _kind(id):
    return id.split("/")[-2]


class AzureCloud(StandInCloud):
    name = "azure"

    def __init__(self, boot=True):
        super().__init__(boot)
        self.resources = {}
        self.market = Market(self)
        self.signed_in = True
        self.is_full = False

    @property
    def environment(self):
        return {"GPUBOX_ARM_URL": self.url, "GPUBOX_AZURE_PRICES_URL": f"{self.url}/prices"}

    def leftovers(self):
        return sorted([*self.resources, *self.guests, *self.disks])

    def all_of(self, kind):
        return [body for id, body in self.resources.items() if _kind(id) == kind]

    def name_of(self, request):
        last = request.path.split("/")[-1]
        return (
            last
            if last in ("prices", "skus", "usages", "start", "deallocate")
            else f"{request.method} {_kind(request.path)}"
        )

    def error(self, request, code):
        return as_json({"error": {"code": code, "message": "refused by the rig"}}, _STATUS.get(code, 409))

    def answer(self, call, request):
        if call == "prices":
            return self.market.prices(request)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}" or "api-version" not in request.args:
            return self.error(request, "InvalidAuthenticationToken")
        if call in ("skus", "usages"):
            return getattr(self.market, call)(request)
        id = request.path.removesuffix(f"/{call}")
        try:
            if request.method == "PUT":
                return as_json(self._put(id, request.get_json()))
            if id not in self.resources:
                raise ArmError("ResourceNotFound")
            if request.method == "DELETE":
                self._delete(id)
            elif request.method == "POST":
                self.power(id, call == "start")
            return as_json(self.resources.get(id, {}))
        except ArmError as error:
            return self.error(request, str(error))

    def _put(self, id, body):
        kind, old = _kind(id), self.resources.get(id)
        if problems := azure_models.problems(kind, body):
            raise ArmError(f"InvalidRequestContent: {problems}")
        if kind != "resourceGroups" and id.partition("/providers/")[0] not in self.resources:
            raise ArmError("ResourceGroupNotFound")
        for reference in re.findall(r"'id': '(.+?)'", str(body)):
            if reference.partition("/subnets/")[0] not in self.resources:
                raise ArmError("InvalidResourceReference")
        if old and (old["location"], old.get("zones")) != (body["location"], body.get("zones")):
            raise ArmError("InvalidResourceLocation")
        body = {**body, "id": id, "properties": {**body.get("properties", {}), "provisioningState": "Succeeded"}}
        if hook := getattr(self, f"_put_{kind}", None):
            hook(id, body, old)
        self.resources[id] = body
        return body

    def _put_publicIPAddresses(self, id, body, old):
        ip = old["properties"]["ipAddress"] if old else "127." + ".".join(str(random.randint(1, 254)) for _ in range(3))
        body["properties"]["ipAddress"] = ip
        if self.boot and not old:
            self.addresses[id] = PublicAddress(ip, lambda: self._behind(id))

    def _put_disks(self, id, body, old):
        gb = body["properties"]["diskSizeGB"]
        if old and (gb < old["properties"]["diskSizeGB"] or old["sku"] != body["sku"]):
            raise ArmError("OperationNotAllowed")
        if self.boot and old:
            self.disks[id].grow(gb)
        elif self.boot:
            self.disks[id] = Disk(gb)

    def _put_virtualMachines(self, id, body, old):
        vm = body["properties"]
        size, spot = vm["hardwareProfile"]["vmSize"], vm.get("priority") == "Spot"
        if old:
            fixed = ("priority", "evictionPolicy", "osProfile", "storageProfile", "hardwareProfile", "securityProfile")
            if any(vm.get(key) != old["properties"].get(key) for key in fixed):
                raise ArmError("PropertyChangeNotAllowed")
            vm |= {key: old["properties"][key] for key in ("vmId", "instanceView")}
            return
        (attached,) = vm["storageProfile"]["dataDisks"]
        image = ":".join(vm["storageProfile"]["imageReference"][part] for part in ("publisher", "offer", "sku"))
        refusals = {
            "InvalidParameter": not spot and ("billingProfile" in vm or "evictionPolicy" in vm),
            "PlatformImageNotFound": image not in _IMAGES,
            "SkuNotAvailable": catalog.sizes("azure")[size].retired or size in self.market.absent,
            "OperationNotAllowed": not self.market.has_room(size, spot),
            "BadRequest": self.resources[attached["managedDisk"]["id"]].get("zones") != body.get("zones"),
            "AllocationFailed": self.is_full,
        }
        for code, applies in refusals.items():
            if applies:
                raise ArmError(code)
        vm |= {"vmId": str(uuid.uuid4()), "instanceView": {"statuses": [{"code": "PowerState/running"}]}}
        if self.boot:
            guest = self.new_guest(id, size, _IMAGES[image], base64.b64decode(vm["osProfile"]["customData"]).decode())
            guest.plug(self.disks[attached["managedDisk"]["id"]].device, f"/dev/disk/azure/scsi1/lun{attached['lun']}")
            guest.start()

    def power(self, id, on):
        if id in self.guests:
            (self.guests[id].start if on else self.guests[id].stop)()
        status = "PowerState/running" if on else "PowerState/deallocated"
        self.resources[id]["properties"]["instanceView"] = {"statuses": [{"code": status}]}

    def _delete(self, id):
        if any(re.search(f"{re.escape(id)}['/]", str(body)) for other, body in self.resources.items() if other != id):
            raise ArmError("InUseCannotBeDeleted")
        body = self.resources.pop(id)
        if (
            _kind(id) == "virtualMachines"
            and body["properties"]["storageProfile"]["osDisk"].get("deleteOption") != "Delete"
        ):
            orphan = f"{id.partition('/virtualMachines/')[0]}/disks/os-{uuid.uuid4()}"
            self.resources[orphan] = {"id": orphan}
        if id in self.addresses:
            self.addresses.pop(id).close()
        for things in (self.guests, self.disks):
            if id in things:
                things.pop(id).remove()

    def _behind(self, address):
        """The guest's port, if its card has this address and a firewall that lets the caller through."""
        for vm in self.all_of("virtualMachines"):
            card = self.resources[vm["properties"]["networkProfile"]["networkInterfaces"][0]["id"]]["properties"]
            rules = self.resources[card["networkSecurityGroup"]["id"]]["properties"]["securityRules"]
            ssh = [rule["properties"] for rule in rules if rule["properties"]["destinationPortRange"] == "22"]
            if address in str(card) and any(admits(rule["sourceAddressPrefixes"], self.caller) for rule in ssh):
                return self.guests[vm["id"]].port
        return None
