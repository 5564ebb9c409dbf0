name: openai/improved-diffusion
commit: 1bc7bbbdc414
field: diffusion
group: tuning
framework: torch
calls:
- torch_step
- +blobfile
own_modules:
- improved_diffusion.script_util
- improved_diffusion.train_util
by_hand: -e .
worked_on: 2021-02-19 2024-03-11
last_changed: '2024-03-11'
imports: PIL blobfile lmdb mpi4py numpy torch._utils torch.distributed torch.nn.functional torch.nn.parallel.distributed
  torch.optim torch.utils.data torchvision tqdm.auto
files:
  setup.py:
    changed: '2021-02-19'
    text: |
      from setuptools import setup

      setup(
          name='improved-diffusion',
          install_requires=['blobfile>=1.0.5', 'torch', 'tqdm'],
          packages=[],
      )
