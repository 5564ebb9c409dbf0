"""The waits of a real cloud, which the stand-ins leave out unless they are asked for them."""

#: Seconds to create each kind of resource. A kind that is not here takes no time.
CREATE_SECONDS = {
    # What terraform-provider-aws 6.46, which pulumi-aws wraps, reported for our resources against the stand-in cloud.
    # That cloud is ready at once, so these are the provider's own pauses, and a real one can only take longer.
    "aws": {"Subnet": 10, "Instance": 10, "InstanceState": 10, "Volume": 10, "VolumeAttachment": 20},
    # The log in pulumi/examples, azure-py-loadbalancer-vm/README.md. It has no disk, identity or role.
    "azure": {
        "ResourceGroup": 0.9,
        "VirtualNetwork": 4,
        "NetworkSecurityGroup": 2,
        "PublicIPAddress": 5,
        "NetworkInterface": 5,
        "VirtualMachine": 87,
    },
}
#: From the call that launches a machine until SSH answers. For AWS, it is the sum of the four times in the example of
#: http://www.daemonology.net/blog/2021-08-12-EC2-boot-time-benchmarking.html. Azure's VM counts as created only then.
BOOT_SECONDS = {"aws": 29, "azure": 0}


def add(project):
    cloud, prepare = project.cloud, project.cloud.prepare

    def create_seconds(kind, inputs):
        # The subnet's pause is that of waitSubnetMapPublicIPOnLaunchUpdated, in internal/service/ec2/wait.go.
        is_spared = kind == "Subnet" and not inputs.get("mapPublicIpOnLaunch")
        return 0 if is_spared else CREATE_SECONDS[cloud.name].get(kind, 0)

    def hold_back_ssh(guest):
        prepare(guest)
        pause = f"[Service]\nExecStartPre=/bin/sleep {BOOT_SECONDS[cloud.name]}\n"
        guest.write({"/etc/systemd/system/ssh.service.d/rig-delay.conf": pause})

    project.provider.create_seconds, cloud.prepare = create_seconds, hold_back_ssh
