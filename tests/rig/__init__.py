"""Stand-ins for what cannot be had here: the clouds, their Pulumi providers, and the GPU."""
