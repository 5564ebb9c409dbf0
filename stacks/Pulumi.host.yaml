# A machine that you already have. Replace the address and the user, and name its GPU.
# Destroy leaves the machine alone.
config:
  cloud: host
  address: gpu.example.org
  user: ubuntu
  # gpu: K80
  # sshKeyFile: ~/.ssh/id_ed25519
  # recipe: classic-p2
