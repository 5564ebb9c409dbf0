name: karpathy/nanoGPT
commit: 3adf61e154c3
field: language
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- tiktoken
- dataset
- causal_lm
own_modules:
- model
by_hand: torch numpy transformers datasets tiktoken wandb tqdm
worked_on: 2023-01-24 2023-01-25 2023-01-27 2023-01-30 2023-01-31 2023-02-01 2023-02-02 2023-02-03 2023-02-04 2023-02-05
  2023-02-06 2023-02-07 2023-02-12 2023-02-13 2023-03-05 2023-03-08 2023-03-24 2023-03-25 2023-04-05 2023-04-11 2023-04-13
  2023-05-06 2023-05-09 2023-05-17 2023-06-14 2023-06-17 2023-06-18 2023-06-19 2024-01-12 2024-01-25
last_changed: '2025-11-12'
imports: datasets numpy requests tiktoken torch.distributed torch.nn.parallel tqdm
readme: pip install torch numpy transformers datasets tiktoken wandb tqdm
