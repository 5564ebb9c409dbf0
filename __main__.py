"""The Pulumi entry point."""

import pulumi

from stacks.program import main

pulumi.run(main)
