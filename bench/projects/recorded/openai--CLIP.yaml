name: openai/CLIP
commit: d05afc436d78
field: language
group: tuning
framework: torch
calls:
- torch_step
- vision
- +ftfy
- +regex
own_modules:
- clip
by_hand: -r requirements.txt
worked_on: 2020-12-17 2021-01-08 2021-01-12 2021-01-29 2021-01-30 2021-02-16 2021-03-04 2021-03-08 2021-03-22 2021-03-23
  2021-07-19 2021-08-09 2021-08-29 2021-09-24 2021-11-04 2021-11-05 2021-11-09 2022-01-26 2022-04-10 2022-04-21 2022-05-01
  2022-07-14 2022-07-21 2022-07-27 2023-07-08 2024-06-04 2026-02-18
last_changed: '2026-03-25'
imports: PIL ftfy numpy packaging regex torch.nn.functional torchvision.transforms tqdm
readme: pip install ftfy regex tqdm
files:
  requirements.txt:
    changed: '2024-06-04'
    text: |
      ftfy
      packaging
      regex
      tqdm
      torch
      torchvision
    earlier:
      '2021-01-29': |
        ftfy
        regex
        tqdm
        torch~=1.7.1
        torchvision~=0.8.2
      '2021-07-19': |
        ftfy
        regex
        tqdm
        torch
        torchvision
  setup.py:
    changed: '2026-02-18'
    text: |
      from setuptools import setup

      setup(
          name='clip',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
    earlier:
      '2021-01-29': |
        from setuptools import setup

        setup(
            name='clip',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
