name: willisma/SiT
commit: 947f95bd3a51
field: diffusion
group: held-out
framework: torch
calls:
- vit
- vae
- vision
- +torchdiffeq
own_modules:
- train
by_hand: '''torch>=1.13'' torchvision timm diffusers accelerate torchdiffeq wandb'
worked_on: 2024-01-18 2024-01-30 2024-02-26 2024-03-12 2024-10-30 2025-01-08 2025-03-16
last_changed: '2025-03-16'
imports: PIL diffusers.models numpy timm.models.vision_transformer torch.distributed torch.nn.parallel torch.utils.data.distributed
  torchdiffeq torchvision.datasets.utils torchvision.utils tqdm wandb
files:
  environment.yml:
    changed: '2024-01-18'
    text: |
      channels:
      - pytorch
      - nvidia
      dependencies:
      - python >= 3.8
      - pytorch >= 1.13
      - torchvision
      - pytorch-cuda >=11.7
      - pip
      - pip:
        - timm
        - diffusers
        - accelerate
        - torchdiffeq
        - wandb
