"""Stand-in for the framework's device: TensorFlow lists a virtual CPU for each GPU of the rig's loaded driver."""

import builtins
import os


def _patch(tf):
    with open("/etc/rig/gpus") as listing:
        count = len(listing.readlines())
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * (count + 1))
    listed = tf.config.list_logical_devices
    tf.config.experimental.list_logical_devices = lambda kind: listed("CPU")[1:] if kind == "GPU" else listed(kind)


def _import(name, *rest, **more):
    if name != "tensorflow":
        return _real_import(name, *rest, **more)
    builtins.__import__ = _real_import
    module = _real_import(name, *rest, **more)
    _patch(module)
    return module


if os.path.exists("/etc/rig/framework-sees-gpu") and os.path.exists("/sys/module/nvidia-uvm"):
    _real_import, builtins.__import__ = builtins.__import__, _import
