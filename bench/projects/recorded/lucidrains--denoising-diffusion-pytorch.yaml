name: lucidrains/denoising-diffusion-pytorch
commit: faed4db28e72
field: diffusion
group: tuning
framework: torch
calls:
- torch_step
- vision
- +accelerate:Accelerator
- +ema_pytorch:EMA
- +pytorch_fid.inception:InceptionV3
own_modules:
- denoising_diffusion_pytorch
by_hand: -e .
worked_on: 2024-02-19 2024-02-22 2024-02-23 2024-02-26 2024-02-28 2024-04-12 2024-04-13 2024-04-17 2024-05-03 2024-05-13
  2024-05-17 2024-05-22 2024-05-23 2024-05-30 2024-06-18 2024-06-20 2024-06-21 2024-06-24 2024-08-16 2024-09-05 2024-10-06
  2024-10-07 2024-10-09 2025-07-25 2025-07-27 2025-07-30 2025-08-04 2026-02-11 2026-08-01 2026-08-02
last_changed: '2026-08-02'
package: denoising_diffusion_pytorch
imports: PIL accelerate einops.layers.torch ema_pytorch numpy packaging pytorch_fid.fid_score pytorch_fid.inception scipy.optimize
  torch.amp torch.nn.attention torch.nn.functional torch.optim.lr_scheduler torch.special torch.utils._pytree torch.utils.data
  torchvision tqdm.auto
readme: pip install denoising_diffusion_pytorch
files:
  pyproject.toml:
    changed: '2026-08-01'
    text: |
      [project]
      name = "denoising-diffusion-pytorch"
      requires-python = ">=3.8"
      dependencies = ["accelerate", "einops", "ema-pytorch>=0.4.2", "numpy", "pillow", "pytorch-fid", "scipy", "torch>=2.0", "torchvision", "tqdm"]
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
