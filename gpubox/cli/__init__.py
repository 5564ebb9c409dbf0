"""The `gpubox` command: a module for each verb."""
