name: karpathy/llama2.c
commit: 350e04fe3543
field: language
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +sentencepiece
- +wandb
own_modules:
- model
- tinystories
- export
by_hand: -r requirements.txt
worked_on: 2023-07-27 2023-07-28 2023-07-30 2023-08-01 2023-08-03 2023-08-04 2023-08-05 2023-08-06 2023-08-07 2023-08-08
  2023-08-10 2023-08-11 2023-08-13 2023-08-14 2023-08-15 2023-08-16 2023-08-18 2023-08-19 2023-08-20 2023-08-21 2023-08-23
  2023-08-24 2023-08-25 2023-08-26 2023-08-27 2023-08-30 2023-09-12 2023-09-16 2023-09-21 2023-11-14
last_changed: '2024-05-12'
imports: numpy pytest requests sentencepiece torch.distributed torch.nn.functional torch.nn.parallel tqdm
readme: pip install pytest
files:
  requirements.txt:
    changed: '2023-08-14'
    text: |
      numpy==1.23.5
      pytest==7.4.0
      Requests==2.31.0
      sentencepiece==0.1.99
      torch==2.0.1
      tqdm==4.64.1
      wandb==0.15.5
