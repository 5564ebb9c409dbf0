name: facebookresearch/DiT
commit: ed81ce222909
field: diffusion
group: tuning
framework: torch
calls:
- vae
- vit
- vision
own_modules:
- sample
- train
by_hand: '''torch>=1.13'' torchvision timm diffusers accelerate'
worked_on: 2022-12-16 2022-12-20 2022-12-22 2022-12-24 2023-01-19 2023-02-08 2023-02-10 2023-02-12 2023-02-22 2023-02-24
last_changed: '2023-06-02'
imports: PIL diffusers.models numpy timm.models.vision_transformer torch.distributed torch.nn.parallel torch.utils.data.distributed
  torchvision.datasets.utils torchvision.utils tqdm
files:
  environment.yml:
    changed: '2022-12-20'
    text: |
      channels:
      - pytorch
      - nvidia
      dependencies:
      - python >= 3.8
      - pytorch >= 1.13
      - torchvision
      - pytorch-cuda=11.7
      - pip:
        - timm
        - diffusers
        - accelerate
