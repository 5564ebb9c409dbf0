"""The box's security groups and its Elastic IP. Unless it borrows a subnet, it has a VPC of its own too."""

import pulumi
from pulumi_aws import ec2

from ..cloud import CloudArgs


class Network(pulumi.ComponentResource):
    subnet_id: pulumi.Input[str]
    #: What a machine needs for its way out.
    routed: list[pulumi.Resource]

    def __init__(self, name: str, args: CloudArgs, opts: pulumi.ResourceOptions) -> None:
        super().__init__("gpubox:aws:Network", name, None, opts)
        child, tags = pulumi.ResourceOptions(parent=self), args.tags
        vpc_id: pulumi.Input[str]
        gateways: list[pulumi.Resource] = []
        if borrowed := args.placement.subnet:
            # Only their ids are used, so Pulumi has nothing of that network that it could change or delete.
            vpc_id, self.subnet_id, self.routed = borrowed.network, borrowed.id, []
        else:
            vpc_id, *gateways = self._own_vpc(name, args)
        self.firewall = ec2.SecurityGroup(
            f"{name}-firewall",
            vpc_id=vpc_id,
            description="gpubox",
            ingress=[
                {"protocol": "tcp", "from_port": port, "to_port": port, "cidr_blocks": list(args.allow_from)}
                for port in args.ports
            ],
            egress=[{"protocol": "-1", "from_port": 0, "to_port": 0, "cidr_blocks": ["0.0.0.0/0"]}],
            tags=args.firewall_tags,
            opts=child,
        )
        #: A cluster has one more security group, whose members may reach each other. A worker has only that one,
        #: unless a jump host must reach it.
        self.cluster_firewalls = [
            ec2.SecurityGroup(
                f"{name}-among-nodes",
                vpc_id=vpc_id,
                description="gpubox cluster",
                ingress=[{"protocol": "-1", "from_port": 0, "to_port": 0, "self": True}],
                egress=[{"protocol": "-1", "from_port": 0, "to_port": 0, "cidr_blocks": ["0.0.0.0/0"]}],
                tags=tags,
                opts=child,
            )
            for _ in args.workers[:1]
        ]
        self.address: ec2.Eip | None = None
        if args.placement.plan.settings.public_ip:
            after_gateway = pulumi.ResourceOptions(parent=self, depends_on=gateways)
            self.address = ec2.Eip(f"{name}-address", domain="vpc", tags=tags, opts=after_gateway)
        self.register_outputs({})

    def _own_vpc(self, name: str, args: CloudArgs) -> tuple[pulumi.Output[str], ec2.InternetGateway]:
        """An account may have no default VPC."""
        child, tags = pulumi.ResourceOptions(parent=self), args.tags
        vpc = ec2.Vpc(f"{name}-vpc", cidr_block="10.42.0.0/16", enable_dns_hostnames=True, tags=tags, opts=child)
        gateway = ec2.InternetGateway(f"{name}-gateway", vpc_id=vpc.id, tags=tags, opts=child)
        routes = ec2.RouteTable(
            f"{name}-routes",
            vpc_id=vpc.id,
            routes=[{"cidr_block": "0.0.0.0/0", "gateway_id": gateway.id}],
            tags=tags,
            opts=child,
        )
        self.subnet_id = ec2.Subnet(
            f"{name}-subnet",
            vpc_id=vpc.id,
            cidr_block="10.42.0.0/24",
            availability_zone=args.placement.zone,
            # Only workers need this, since the head has its Elastic IP, and the provider takes ten seconds to set it.
            # The same setting on the instance would read as false while it is stopped, and so replace it.
            map_public_ip_on_launch=bool(args.workers),
            tags=tags,
            opts=pulumi.ResourceOptions(
                parent=self,
                # A replacement subnet in another zone has the same range.
                delete_before_replace=True,
                ignore_changes=None if args.workers else ["mapPublicIpOnLaunch"],
            ),
        ).id
        self.routed = [
            ec2.RouteTableAssociation(f"{name}-routed", subnet_id=self.subnet_id, route_table_id=routes.id, opts=child)
        ]
        return vpc.id, gateway
