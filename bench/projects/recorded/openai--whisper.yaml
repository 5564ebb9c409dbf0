name: openai/whisper
commit: c0d2f624c09d
field: speech
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- numba
- tiktoken
own_modules:
- whisper
python: '3.11'
by_hand: -e .
worked_on: 2023-03-06 2023-03-07 2023-03-08 2023-03-13 2023-03-14 2023-03-15 2023-03-29 2023-04-11 2023-05-04 2023-05-05
  2023-06-29 2023-07-06 2023-08-07 2023-09-18 2023-09-19 2023-10-10 2023-11-06 2023-11-13 2023-11-17 2023-12-11 2023-12-18
  2024-09-10 2024-09-27 2024-09-30 2024-10-26 2024-11-26 2024-12-01 2025-01-04 2025-06-25 2025-06-26
last_changed: '2025-06-26'
package: openai_whisper
imports: more_itertools numba numpy regex tiktoken torch.distributions torch.nn.functional tqdm
readme: pip install setuptools-rust
files:
  pyproject.toml:
    changed: '2025-01-04'
    text: |
      [project]
      name = "openai-whisper"
      requires-python = ">=3.8"
      dependencies = ["more-itertools", "numba", "numpy", "tiktoken", "torch", "tqdm", "triton>=2; (platform_machine=='x86_64' and sys_platform=='linux') or sys_platform=='linux2'"]
      optional-dependencies = {"dev" = ["black", "flake8", "isort", "pytest", "scipy"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.2"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2023-03-06': ''
  requirements.txt:
    changed: '2024-09-10'
    text: |
      numba
      numpy
      torch
      tqdm
      more-itertools
      tiktoken
      triton>=2.0.0;platform_machine=="x86_64" and sys_platform=="linux" or sys_platform=="linux2"
    earlier:
      '2023-05-04': |
        numba
        numpy
        torch
        tqdm
        more-itertools
        tiktoken==0.3.3
      '2023-12-11': |
        numba
        numpy
        torch
        tqdm
        more-itertools
        tiktoken
        triton>=2.0.0,<3;platform_machine=="x86_64" and sys_platform=="linux" or sys_platform=="linux2"
