"""The Pulumi components. `components.box.GpuBox` is the whole; the rest are its parts.

The names and types of resources here are in users' state. Changing one replaces that resource.
"""
