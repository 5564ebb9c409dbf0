name: leggedrobotics/rsl_rl
commit: c281c32e5746
field: robotics
group: tuning
framework: torch
calls:
- torch_step
- summary_writer
- +tensordict:TensorDict
- +onnx
own_modules:
- rsl_rl.runners
by_hand: -e .
worked_on: 2025-05-30 2025-07-16 2025-09-01 2025-09-02 2025-09-18 2025-10-06 2025-10-08 2025-10-10 2025-10-24 2025-11-10
  2025-11-26 2025-11-28 2026-01-12 2026-02-05 2026-02-09 2026-02-13 2026-02-16 2026-02-17 2026-02-25 2026-02-26 2026-02-28
  2026-03-03 2026-03-04 2026-04-23 2026-05-04 2026-05-07 2026-05-27 2026-06-04 2026-07-15 2026-07-20
last_changed: '2026-07-20'
package: rsl_rl_lib
imports: git numpy tensordict torch.distributions torch.nn torch.utils.tensorboard
readme: pip install rsl-rl-lib
files:
  pyproject.toml:
    changed: '2026-07-15'
    text: |
      [project]
      name = "rsl-rl-lib"
      requires-python = ">=3.9"
      dependencies = ["torch>=2.6.0", "torchvision>=0.5.0", "tensordict>=0.7.0", "numpy>=1.16.4", "tensorboard", "GitPython", "onnx", "onnxscript>=0.5.4"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0", "wheel"]
      build-backend = "setuptools.build_meta"
  setup.py:
    changed: '2026-02-28'
    text: |
      from setuptools import setup

      setup(
      )
    earlier:
      '2025-02-11': |
        from setuptools import setup

        setup(
        )
