"""The instance, its key, its data volume and its cluster's workers."""

import pulumi
from pulumi_aws import ec2, ec2transitgateway

from gpubox.providers.aws import spec
from gpubox.providers.aws.volumes import VOLUME_TYPES
from gpubox.providers.resources import ROLE_TAG

from ..cloud import CloudArgs
from ..hooks import unless_orphaned
from . import bucket, data_volume, role
from .network import Network

#: Only a persistent request lets the box be stopped, by the user or by AWS, and keep its root disk.
_PERSISTENT_SPOT: ec2.InstanceInstanceMarketOptionsArgsDict = {
    "market_type": "spot",
    "spot_options": {"spot_instance_type": "persistent", "instance_interruption_behavior": "stop"},
}


class Server(pulumi.ComponentResource):
    def __init__(self, name: str, args: CloudArgs, network: Network, opts: pulumi.ResourceOptions) -> None:
        super().__init__("gpubox:aws:Server", name, None, opts)
        placement, identity, tags = args.placement, args.identity, args.tags
        plan, child = placement.plan, pulumi.ResourceOptions(parent=self)
        public_key = identity.unless_provisional(identity.login_key.public)
        self.key = ec2.KeyPair(f"{name}-key", public_key=public_key, tags=tags, opts=child)
        own_bucket = bucket.declare(name, args, child)
        self._args, self._network, self._profile = args, network, role.profile(name, args, own_bucket, opts)
        instance = self._launch(f"{name}-instance", 0)
        # A worker's outbound access is through the public address that the subnet gives it while it runs.
        # One machine tries the zone first: the head, or else the last worker, which is new when a cluster grows.
        # Were all to try a full zone at once, EC2 would throttle their retries, and the failure would take minutes.
        first = None if placement.instance else instance
        workers: list[ec2.Instance] = []
        for node in reversed(args.workers):
            workers.insert(0, self._launch(f"{name}-node{node}", node, after=first))
            first = first or workers[0]

        async def launched() -> None:
            for machine in [instance, *([] if placement.instance else workers)]:
                await machine.id.future()

        volume = data_volume.declare(name, args, launched, self)
        attached = ec2.VolumeAttachment(
            f"{name}-attached",
            instance_id=instance.id,
            volume_id=volume.id,
            device_name="/dev/sdf",
            # Terminating the instance unmounts and detaches it, whatever state a spot request is in.
            skip_destroy=True,
            opts=child,
        )
        # Despite its module, this is EC2's power state. It makes the preview show that a stopped box starts.
        # In an update the program has started it by now. The provider's update goes by the refresh, and would do so
        # again, but its create looks first, and its delete does nothing. Ignoring the change would not do: the
        # refreshed state would become the input, and "stopping" or "pending" is refused there.
        started = None if pulumi.runtime.is_dry_run() else ["state"]
        power = ec2transitgateway.InstanceState(
            f"{name}-power",
            instance_id=instance.id,
            state="running",
            opts=pulumi.ResourceOptions(parent=self, replace_on_changes=started),
        )
        reachable = [
            ec2.EipAssociation(
                f"{name}-reachable", instance_id=instance.id, allocation_id=address.allocation_id, opts=child
            )
            for address in filter(None, [network.address])
        ]
        self.machine = args.machine(
            address=network.address.public_ip if network.address and not args.is_private else instance.private_ip,
            unique_id=instance.id,
            # A new instance is running once it is made, and the provider takes ten seconds to see that again.
            needs=[power if placement.instance else instance, *reachable, network.firewall],
            data_needs=[attached],
            data_devices=volume.id.apply(spec.data_devices),
            scratch_devices=spec.SCRATCH_DEVICES,
            data_is_copy=args.data_disks.is_copy,
            verifies_data=bool(args.data_disks.old),
            extra_boot_seconds=spec.SPEC.extra_boot_seconds(plan.cloud_size.name),
            own_bucket=own_bucket.id if own_bucket else None,
            private_address=instance.private_ip if workers else None,
        )
        for worker in workers:
            self.machine = self.machine.with_worker(worker.private_ip, worker.id, [worker])
        self.register_outputs({})

    def _launch(self, name: str, node: int, after: ec2.Instance | None = None) -> ec2.Instance:
        args, network = self._args, self._network
        placement, tags = args.placement, args.tags_of(node)
        plan = placement.plan
        firewalls = [*([] if node and not plan.settings.jump_host else [network.firewall]), *network.cluster_firewalls]

        async def image_after_wait() -> str:
            """Waits for `after` outside Pulumi's graph, so that destroy still ends all the machines at once."""
            if after:
                await after.id.future()
            return placement.image

        return ec2.Instance(
            name,
            ami=image_after_wait(),
            instance_type=plan.cloud_size.name,
            instance_market_options=_PERSISTENT_SPOT if plan.settings.spot else None,
            subnet_id=network.subnet_id,
            # A borrowed subnet may give every machine a public address, or none. The head's is its Elastic IP.
            associate_public_ip_address=bool(node and plan.settings.public_ip) if placement.subnet else None,
            vpc_security_group_ids=[firewall.id for firewall in firewalls],
            key_name=self.key.key_name,
            iam_instance_profile=self._profile,
            user_data=pulumi.Output.secret(args.user_data),
            metadata_options={"http_endpoint": "enabled", "http_tokens": "required"},
            root_block_device={
                "volume_size": placement.boot_gb,
                "volume_type": VOLUME_TYPES["ssd"],
                "encrypted": True,
                "delete_on_termination": True,
                "tags": {**tags, ROLE_TAG: "worker" if node else "boot"},
            },
            tags={**tags, **placement.marks},
            opts=pulumi.ResourceOptions(
                parent=self,
                depends_on=network.routed,
                # The provider would try to resize a spot instance in place, which AWS refuses.
                replacement_trigger=placement.launch,
                # The last reads as whether the machine has a public address now, and a change would replace it.
                ignore_changes=["ami", "userData", "keyName", *["associatePublicIpAddress"] * bool(placement.subnet)],
                # The quota may allow only one instance, and the data volume can be attached to only one.
                delete_before_replace=True,
                hooks=pulumi.ResourceHookBinding.merge(
                    args.worker_hooks if node else args.hooks, unless_orphaned(name, lambda: args.find_box().node(node))
                ),
            ),
        )
