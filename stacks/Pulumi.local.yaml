# No account: a container on this Linux machine gets the same steps, and trains on the CPU.
config:
  cloud: local
