name: openai/guided-diffusion
commit: 22e0df818350
field: diffusion
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +blobfile
- +PIL.Image
- +mpi4py.MPI
own_modules:
- scripts.image_sample
- scripts.classifier_sample
- scripts.classifier_train
by_hand: -e .
worked_on: 2021-05-11 2021-05-26 2021-07-16 2021-10-14 2022-07-15
last_changed: '2022-07-15'
imports: PIL blobfile lmdb mpi4py numpy requests scipy tensorflow.compat.v1 torch._utils torch.distributed torch.nn.functional
  torch.nn.parallel.distributed torch.optim torch.utils.data tqdm.auto
files:
  setup.py:
    changed: '2021-05-11'
    text: |
      from setuptools import setup

      setup(
          name='guided-diffusion',
          install_requires=['blobfile>=1.0.5', 'torch', 'tqdm'],
          packages=[],
      )
