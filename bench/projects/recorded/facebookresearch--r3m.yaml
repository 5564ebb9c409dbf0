name: facebookresearch/r3m
commit: b2334e726887
field: robotics
group: held-out
framework: torch
calls:
- torch_step
- vision
- hydra
- +gdown
own_modules:
- r3m
by_hand: -e .
worked_on: 2022-03-16 2022-03-21 2022-06-07 2022-08-18
last_changed: '2022-08-18'
imports: PIL gdown hydra numpy.core.numeric omegaconf pandas torch.distributions.utils torch.nn.functional torch.nn.modules.activation
  torch.nn.modules.linear torch.utils.data torchvision.transforms torchvision.utils wandb
readme: pip install -e .
files:
  setup.py:
    changed: '2022-06-07'
    text: |
      from setuptools import setup

      setup(
          name='r3m',
          install_requires=['gdown>=4.4.0', 'torch>=1.7.1', 'torchvision>=0.8.2', 'omegaconf>=2.1.1', 'hydra-core>=1.1.1', 'pillow>=9.0.1'],
          packages=[],
      )
