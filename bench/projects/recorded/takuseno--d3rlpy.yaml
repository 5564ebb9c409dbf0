name: takuseno/d3rlpy
commit: 38c34b6f99fd
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
- +h5py
- +gym
- +structlog
- +dataclasses_json
own_modules:
- d3rlpy
by_hand: -e .
worked_on: 2024-07-07 2024-08-25 2024-09-21 2024-10-12 2024-10-13 2024-10-15 2024-10-16 2024-10-18 2024-10-19 2024-11-03
  2024-11-04 2024-11-06 2024-11-08 2024-11-18 2024-11-23 2024-11-24 2025-01-06 2025-01-24 2025-02-09 2025-02-11 2025-02-15
  2025-02-16 2025-02-23 2025-02-24 2025-03-02 2025-03-07 2025-04-10 2025-05-17 2025-05-25 2025-09-10
last_changed: '2025-09-10'
imports: click dataclasses_json gym.spaces gym.wrappers.time_limit gym.wrappers.transform_reward gymnasium.spaces gymnasium.wrappers
  h5py numpy.typing sklearn.neighbors structlog torch.cuda torch.distributed torch.distributions.kl torch.nn.functional
  torch.nn.parallel torch.optim.lr_scheduler tqdm.auto typing_extensions
readme: |-
  pip install d3rlpy==1.1.1
  pip install d3rlpy
files:
  requirements.txt:
    changed: '2024-11-08'
    text: |
      torch==2.5.0
      tqdm>=4.66.1
      h5py==2.10.0
      gym==0.26.2
      click==8.0.1
      typing-extensions==3.7.4.3
      structlog==20.2.0
      colorama==0.4.4
      gymnasium==1.0.0
      scikit-learn==1.5.2
  setup.py:
    changed: '2025-03-02'
    text: |
      from setuptools import setup

      setup(
          name='d3rlpy',
          install_requires=['torch>=2.5.0', 'tqdm>=4.66.3', 'h5py', 'gym>=0.26.0', 'click', 'typing-extensions', 'structlog', 'colorama', 'dataclasses-json', 'gymnasium==1.0.0', 'scikit-learn'],
          python_requires='>=3.9.0',
          packages=[],
      )
    earlier:
      '2024-11-08': |
        from setuptools import setup

        setup(
            name='d3rlpy',
            install_requires=['torch>=2.5.0', 'tqdm>=4.66.3', 'h5py', 'gym>=0.26.0', 'click', 'typing-extensions', 'structlog', 'colorama', 'dataclasses-json', 'gymnasium>=1.0.0', 'scikit-learn'],
            python_requires='>=3.9.0',
            packages=[],
        )
