name: FoundationVision/VAR
commit: 78b95394fc58
field: diffusion
group: tuning
framework: torch
calls:
- torch_numpy
- vision
- +tap
- +huggingface_hub:PyTorchModelHubMixin
own_modules:
- models
- trainer
- utils.data
by_hand: -r requirements.txt torchvision
worked_on: 2024-04-04 2024-04-05 2024-04-07 2024-04-08 2024-04-10 2024-04-14 2024-04-15 2024-04-16 2024-04-19 2024-04-23
  2024-04-27 2024-04-30 2024-12-22
last_changed: '2025-11-10'
imports: PIL.Image huggingface_hub numpy pytz torch.distributed torch.multiprocessing torch.nn.functional torch.nn.parallel
  torch.utils.data.sampler torchvision.datasets.folder torchvision.transforms
files:
  requirements.txt:
    changed: '2024-04-14'
    text: |
      torch~=2.1.0
      Pillow
      huggingface_hub
      numpy
      pytz
      transformers
      typed-argument-parser
