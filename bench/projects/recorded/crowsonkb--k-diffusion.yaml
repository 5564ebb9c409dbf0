name: crowsonkb/k-diffusion
commit: 4601bf085320
field: diffusion
group: tuning
framework: torch
calls:
- torch_numpy
- vision
- +accelerate
- +clip
- +kornia
- +torchsde
- +dctorch
own_modules:
- k_diffusion
by_hand: -e .
worked_on: 2023-09-02 2023-09-03 2023-09-04 2023-09-12 2023-09-13 2023-09-14 2023-09-18 2023-09-21 2023-09-22 2023-09-24
  2023-09-26 2023-09-27 2023-09-28 2023-09-29 2023-09-30 2023-10-01 2023-10-02 2023-10-03 2023-10-04 2023-10-05 2023-10-06
  2023-10-08 2023-10-09 2023-10-22 2023-10-27 2023-10-28 2024-01-24 2024-05-06 2025-01-07 2026-02-12
last_changed: '2026-02-12'
imports: PIL accelerate cleanfid.inception_torchscript clip dctorch einops jsonmerge kornia numpy resize_right safetensors.torch
  scipy skimage torch._dynamo torch.nn torch.utils torchdiffeq torchsde torchvision.transforms tqdm.auto
readme: |-
  pip install datasets
  pip install k-diffusion
files:
  pyproject.toml:
    changed: '2022-07-17'
    text: |
      [build-system]
      requires = ["setuptools"]
      build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2023-10-04'
    text: |
      accelerate
      clean-fid
      clip-anytorch
      dctorch
      einops
      jsonmerge
      kornia
      Pillow
      safetensors
      scikit-image
      scipy
      torch>=2.1
      torchdiffeq
      torchsde
      torchvision
      tqdm
      wandb
  setup.py:
    changed: '2022-09-30'
    text: |
      from setuptools import setup

      setup(
      )
