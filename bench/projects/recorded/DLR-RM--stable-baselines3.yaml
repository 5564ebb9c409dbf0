name: DLR-RM/stable-baselines3
commit: e05d2dbe6eda
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
own_modules:
- stable_baselines3
by_hand: -e .
worked_on: 2025-01-07 2025-01-26 2025-02-03 2025-02-14 2025-03-04 2025-04-07 2025-05-09 2025-05-14 2025-06-03 2025-06-16
  2025-07-04 2025-08-05 2025-08-27 2025-08-29 2025-09-01 2025-09-08 2025-09-13 2025-10-09 2025-12-05 2025-12-08 2025-12-18
  2026-01-23 2026-02-08 2026-02-19 2026-02-21 2026-04-01 2026-04-19 2026-05-02 2026-05-11 2026-06-12
last_changed: '2026-06-15'
imports: cloudpickle gymnasium.core gymnasium.envs.registration numpy.typing torch.distributions torch.nn torch.optim
readme: |-
  pip install stable-baselines3
  pip install mypy
  pip install ruff
files:
  setup.py:
    changed: '2026-06-12'
    text: |
      from setuptools import setup

      setup(
          name='stable_baselines3',
          install_requires=['gymnasium>=0.29.1,<2.0', 'numpy>=1.20,<3.0', 'torch>=2.8,<3.0', 'cloudpickle'],
          python_requires='>=3.10',
          packages=[],
      )
    earlier:
      '2025-03-04': |
        from setuptools import setup

        setup(
            name='stable_baselines3',
            install_requires=['gymnasium>=0.29.1,<1.2.0', 'numpy>=1.20,<3.0', 'torch>=2.3,<3.0', 'cloudpickle', 'pandas', 'matplotlib'],
            python_requires='>=3.9',
            packages=[],
        )
      '2025-07-04': |
        from setuptools import setup

        setup(
            name='stable_baselines3',
            install_requires=['gymnasium>=0.29.1,<1.3.0', 'numpy>=1.20,<3.0', 'torch>=2.3,<3.0', 'cloudpickle', 'pandas', 'matplotlib'],
            python_requires='>=3.9',
            packages=[],
        )
