"""The steps, each a remote command, in the order of the step graph."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pulumi
from pulumi_command import remote

from gpubox import steps
from gpubox.box import applied
from gpubox.box.box_state import SOFTWARE_TYPE
from gpubox.box.folder import BoxFolder
from gpubox.core.digest import digest
from gpubox.core.errors import UserError
from gpubox.core.keys import KeyPair
from gpubox.core.ssh_config import DEFAULT_NAME, Access
from gpubox.files.sync import build_context
from gpubox.planning import cudnn_archive, program_request
from gpubox.planning.plan import Plan
from gpubox.providers.resources import Rclone
from gpubox.settings.files import locate
from gpubox.steps import bundle, cluster

from . import host_key, masking, ownership, reconnect, syncing
from .machine import BoxRequest, Machine, Node, Provided

#: A real machine can take minutes to come back from a reboot.
_DIALS_AFTER_REBOOT = 120
Commands = dict[str, remote.Command]
Hooks = pulumi.ResourceHookBinding


class Software(pulumi.ComponentResource):
    #: What the proof reported.
    proof: pulumi.Output[dict[str, Any]]
    #: How long each step took when it last ran.
    seconds: pulumi.Output[dict[str, int]]
    #: Of all nodes together.
    hourly_price: pulumi.Output[float | None]
    #: What the box has once the last step has run.
    revision: str
    #: A digest of each step that makes the driver, the environment or the image.
    builds: dict[str, str]

    def __init__(self, request: BoxRequest, provided: Provided, share_key: KeyPair | None) -> None:
        """`share_key` is for a cluster."""
        name, plan, head = request.name, provided.plan, provided.machine
        super().__init__(SOFTWARE_TYPE, name, None, pulumi.ResourceOptions(parent=request.parent))
        self._plan, self._head, self._identity, self._share_key = plan, head, request.identity, share_key
        self._cudnn, self._access = _cudnn_source(plan, request.config), request.access
        self._context, self._fetches = _build_context(plan), provided.fetches or {}
        self.builds = {step: self._build_digest(step) for step in steps.graph(plan) if step in steps.BUILDS}
        _refuse_rebuild(self.builds)
        self.revision = applied.revision(plan, head.disk_gb, self._identity.login_key.private)
        self._plain_variables = masking.plain_variables(request)
        self._label = f"{pulumi.get_project()}/{pulumi.get_stack()}" + ("" if name == DEFAULT_NAME else f" {name}")
        one: pulumi.Output[float | None] = pulumi.Output.from_input(provided.hourly_price)
        self.hourly_price = one.apply(lambda price: price and round(price * plan.settings.nodes, 6))
        # Every connection waits for this, so the user can log in even if the very first step fails.
        self._address = pulumi.Output.all(head.address, self.hourly_price).apply(
            lambda found: _open_access(self._access, provided, *found)
        )
        first = Node(name, 0, head, self._access, self._address)
        self._own_key = self._send_host_key(first, [])
        commands = self._steps(first)
        self.proof = pulumi.Output.unsecret(commands["proof"].stdout.apply(_report))
        if head.workers:
            commands["cluster"] = self._join(first, commands)
            both = pulumi.Output.all(self.proof, commands["cluster"].stdout.apply(_report))
            self.proof = pulumi.Output.unsecret(both.apply(lambda both: {**both[0], "cluster": both[1]}))
        printed = pulumi.Output.all(**{step: command.stdout for step, command in commands.items()})
        self.seconds = pulumi.Output.unsecret(printed.apply(_seconds))
        # A computer that has no record of the box reads these from the state.
        stored = {"project": syncing.stored_folder(plan), "results": head.results.bucket, "ownBucket": head.results.own}
        stored |= {"jumpHost": plan.settings.jump_host or "", "isPrivate": "yes" if head.is_private else ""}
        self.register_outputs({key: value for key, value in stored.items() if value})

    def _build_digest(self, name: str) -> str:
        """Of all that is known of the machine, these steps use only the login."""
        step = steps.step(name, self._plan, steps.MachineFacts(self._head.user), self._cudnn, self._context)
        return bundle.pack(step, []).digest

    def _join(self, head: Node, heads: Commands) -> remote.Command:
        """The workers' steps, and then the cluster's proof, which runs again whenever a node's Ray step has."""
        addresses = pulumi.Output.all(self._address, *(worker.address for worker in self._head.workers))
        reachable, rays = addresses.apply(lambda found: _open_workers(self._access, self._head, *found)), [heads["ray"]]
        for number, worker in enumerate(self._head.workers, 1):
            rays.append(self._stages(Node(f"{head.name}-node{number}", number, worker, self._access, reachable), heads))
        return self._command(head, "cluster", rays, [], _on_error(head, "-cluster"))

    def _send_host_key(self, node: Node, after: list[remote.Command]) -> list[remote.Command]:
        """The command that comes before `ready`, if the machine needs one."""
        if not (machine := node.machine).boot_key:
            return []
        hooks = _on_error(node, "-host-key")
        options = pulumi.ResourceOptions(parent=self, depends_on=[*machine.needs, *after], hooks=hooks)
        connection = self._connection(node, machine.dials, machine.boot_key.public)
        return [host_key.send(node, self._identity.host_key, connection, options)]

    def _hooks(self, node: Node) -> Hooks:
        sync = syncing.hooks(node, self._plan)
        return Hooks(before_create=[*sync], before_update=[*sync], on_error=_on_error(node).on_error)

    def _steps(self, head: Node) -> Commands:
        hooks = self._hooks(head)
        commands: Commands = {}
        for step, earlier in steps.graph(self._plan).items():
            if step != "cluster":
                before = [commands[other] for other in earlier] or self._own_key
                commands[step] = self._command(head, step, before, self._waits_of(head, step, commands), hooks)
        return commands

    def _waits_of(self, head: Node, step: str, commands: Commands) -> list[pulumi.Resource]:
        """What a step of the head waits for, beyond the graph."""
        if step == "disks":
            return self._head.data_needs
        # The root disk may have to grow first, and an earlier home folder may tell pip or uv where its index is.
        if step in ("base", "python") and not self._head.starts_empty:
            return [commands["disks"]]
        return self._upload(head, commands["base"]) if step == "cudnn" else []

    def _stages(self, worker: Node, heads: Commands) -> remote.Command:
        """A worker's commands. Returns the last."""
        hooks, before = self._hooks(worker), self._send_host_key(worker, self._own_key)
        for stage, names in cluster.STAGES.items():
            waits = self._upload(worker, before[0]) if "cudnn" in names else []
            waits += [heads[step] for step in cluster.AFTER_HEAD[stage]]
            before = [self._command(worker, stage, before, waits, hooks)]
        return before[0]

    def _pack_without_keys(self, node: Node, step: str, facts: steps.MachineFacts) -> bundle.Bundle:
        """Packs a step, with the user's keys left out of its digest.

        A new key then updates the command that installs it, which keeps its id, so nothing after it runs again.
        """
        packed, own = self._pack(node, step, facts), (self._identity.login_key.public,)
        if facts.public_keys == own:
            return packed
        return replace(packed, digest=self._pack(node, step, replace(facts, public_keys=own)).digest)

    def _pack(self, node: Node, step: str, facts: steps.MachineFacts) -> bundle.Bundle:
        plan, own = self._plan, partial(steps.step, plan=self._plan, facts=facts, cudnn=self._cudnn_for(node))
        if not node.number:
            return bundle.pack(own(step, context=self._context), steps.followers(plan, step))
        to_store = [own(name) for names in cluster.STAGES.values() for name in names] if step == "ready" else []
        beside = "" if "driver" in steps.graph(plan)["cuda"] else "driver"
        members = [(own(name), steps.followers(plan, name)) for name in cluster.STAGES[step]]
        return bundle.pack_stage(members, beside, to_store)

    def _cudnn_for(self, node: Node) -> steps.CudnnSource | None:
        """A worker gets its upload in a folder that every machine has."""
        cudnn, upload = self._cudnn, "/var/tmp/gpubox-cudnn-upload"
        return replace(cudnn, upload=upload) if node.number and cudnn and cudnn.upload else cudnn

    def _command(
        self, node: Node, step: str, before: list[remote.Command], waits: list[pulumi.Resource], hooks: Hooks
    ) -> remote.Command:
        """A command that reruns whenever one of `before` has. `waits` only order it. A worker's `step` is a stage."""
        machine, members = node.machine, cluster.STAGES[step] if node.number else (step,)
        # A command waits for whatever its inputs come from, so only the steps that use them are given these two.
        results = self._head.rclone if step == "services" else None
        facts = self._facts(node, machine.data_devices if step == "disks" else (), results)
        packed = facts.apply(partial(self._pack_without_keys, node, step))
        text = packed.apply(lambda packed: packed.text)
        # A worker's first stage holds all its scripts, which are too large to be secret, and no secret value.
        if not node.number or step != "ready":
            text = pulumi.Output.secret(text)
        dials = {"ready": machine.dials, "rebooted": _DIALS_AFTER_REBOOT}.get(step, reconnect.DIALS)
        return remote.Command(
            f"{node.name}-{step}",
            connection=self._connection(node, dials),
            create="bash -s",
            stdin=text,
            # A command gets a new id each time it runs, so whatever follows it runs too.
            triggers=[packed.apply(lambda packed: packed.digest), machine.unique_id, *(other.id for other in before)],
            add_previous_output_in_env=False,
            opts=pulumi.ResourceOptions(
                parent=self,
                depends_on=[*before, *waits] or machine.needs,
                # The old run leaves the state first, so a failed step stays due even if its change is undone.
                delete_before_replace=True,
                # The digest stands for all of it, less what differs on every run.
                ignore_changes=["stdin"] if self._cudnn and "cudnn" in members else None,
                hooks=hooks if set(members) & set(syncing.STEPS) else Hooks(on_error=hooks.on_error),
            ),
        )

    def _connection(self, node: Node, dials: int, trusted: str = "") -> remote.ConnectionArgs:
        """`trusted` is the host key to expect of that node, if it is not the box's."""
        head, worker = self._head, node.machine
        trusted = trusted or head.host_key
        login: dict[str, Any] = {
            "user": head.user,
            "private_key": pulumi.Output.secret(head.private_key) if head.private_key else None,
            "per_dial_timeout": 5,
        }
        if jump := head.jump:
            key = pulumi.Output.secret(jump.private_key) if jump.private_key else None
            proxy = remote.ProxyConnectionArgs(
                host=jump.address, port=jump.port, user=jump.user, host_key=jump.host_key, private_key=key,
                per_dial_timeout=5, dial_error_limit=reconnect.DIALS,
            )  # fmt: skip
            login |= {"host_key": trusted, "proxy": proxy, "dial_error_limit": reconnect.DIALS_THROUGH_JUMP_HOST}
            # Every connection waits for `_address`, by when the box's folder is written.
            address = pulumi.Output.all(worker.address, self._address).apply(lambda both: str(both[0]))
            return remote.ConnectionArgs(host=address, port=worker.port, **login)
        if not node.number:
            return remote.ConnectionArgs(
                host=self._address, port=head.port, host_key=trusted, dial_error_limit=dials, **login
            )
        login["dial_error_limit"] = reconnect.DIALS_THROUGH_HEAD
        proxy = remote.ProxyConnectionArgs(host=self._address, port=head.port, host_key=head.host_key, **login)
        return remote.ConnectionArgs(host=worker.address, port=worker.port, host_key=trusted, proxy=proxy, **login)

    def _upload(self, node: Node, after: remote.Command) -> list[pulumi.Resource]:
        """The copy of the user's own cuDNN file, if there is one."""
        machine, cudnn = node.machine, self._cudnn_for(node)
        if not cudnn or not cudnn.upload:
            return []
        copy = remote.CopyToRemote(
            f"{node.name}-cudnn-archive",
            connection=self._connection(node, machine.dials),
            source=pulumi.FileAsset(locate(self._plan.settings.cudnn_archive or "", self._plan.root)),
            remote_path=cudnn.upload,
            triggers=[cudnn.origin, machine.unique_id],
            opts=pulumi.ResourceOptions(parent=self, depends_on=[after]),
        )
        return [copy]

    def _facts(
        self, node: Node, data_devices: pulumi.Input[Sequence[str]], results: pulumi.Input[Rclone | None]
    ) -> pulumi.Output[steps.MachineFacts]:
        machine, identity, share_key = node.machine, self._identity, self._share_key
        keys = (identity.login_key.public, *self._plan.settings.ssh_public_keys)

        def facts(devices: list[str], price: float | None, head: str, results: Rclone | None) -> steps.MachineFacts:
            return steps.MachineFacts(
                machine.user, keys, tuple(devices), machine.scratch_devices, machine.disk_gb,
                identity.box_id, price, machine.can_stop, salt=identity.login_key.private, budget=machine.budget,
                node=cluster.Node(node.number, head, machine.host_key, share_key) if share_key else None,
                label=self._label, results=results, plain_variables=self._plain_variables,
                data_is_copy=machine.data_is_copy, verifies_data=machine.verifies_data, revision=self.revision,
                fetches=self._fetches,
            )  # fmt: skip

        # The head counts the cost for all.
        price = None if node.number else self.hourly_price
        known = pulumi.Output.all(data_devices, price, self._head.private_address, results)
        return known.apply(lambda found: facts(*found))


def _refuse_rebuild(builds: dict[str, str]) -> None:
    fixed = program_request.received().builds
    if fixed and (due := [step for step, now in builds.items() if now != fixed.get(step)]):
        raise UserError(
            f"This update would also run the step {due[0]} again, which may rebuild a part of the box.",
            "To go ahead, run 'pulumi up'.",
        )


def _on_error(node: Node, suffix: str = "") -> Hooks:
    return Hooks(on_error=[reconnect.hook(node.name + suffix, node.machine, node.access, node.number)])


def _open_access(access: Access, provided: Provided, address: str, price: float | None) -> str:
    plan, machine = provided.plan, provided.machine
    if not pulumi.runtime.is_dry_run():
        BoxFolder(access).write_login(machine.route(address))
        ownership.save_record(
            plan,
            access,
            machine.results,
            address=address,
            size=plan.size.name if plan.size else "",
            gpu=plan.gpu or "",
            gpus=plan.gpus,
            spot=plan.settings.spot,
            hourly_price=price,
            nodes=plan.settings.nodes,
            jump_host=plan.settings.jump_host or "",
            is_private=machine.is_private,
        )
    return address


def _open_workers(access: Access, machine: Machine, head: str, *workers: str) -> str:
    if not pulumi.runtime.is_dry_run():
        BoxFolder(access).write_entries(machine.route(head), workers)
    return head


def _build_context(plan: Plan) -> str:
    if plan.container and plan.container.dockerfile and plan.settings.project:
        return build_context.fingerprint(plan.container.dockerfile, plan.settings.project, plan.root)
    return ""


def _cudnn_source(plan: Plan, config: Mapping[str, str]) -> steps.CudnnSource | None:
    setting = plan.settings.cudnn_archive
    if not setting:
        return None
    if cudnn_archive.is_file(setting):
        origin = cudnn_archive.fingerprint(locate(setting, plan.root))
        return steps.CudnnSource(origin, upload="/opt/gpubox/cudnn-upload")
    if setting.startswith("https://"):
        return steps.CudnnSource(digest(setting), url=setting)
    from gpubox.providers.aws.bucket import signed_url
    from gpubox.providers.aws.session import AwsSession

    url, etag = signed_url(AwsSession({"aws:region": "us-east-1", **config}), setting)
    return steps.CudnnSource(digest(setting, etag), url=url)


def _report(stdout: str | None) -> dict[str, Any]:
    lines = [line for line in (stdout or "").splitlines() if line.startswith("proof: ")]
    return dict(json.loads(lines[-1].removeprefix("proof: "))) if lines else {}


def _seconds(printed: dict[str, str | None]) -> dict[str, int]:
    """A step that its stamp has spared took none."""
    times = {step: re.findall(r"^took: (\d+) s$", text or "", re.MULTILINE) for step, text in printed.items()}
    return {step: int(found[-1]) if found else 0 for step, found in times.items()}
