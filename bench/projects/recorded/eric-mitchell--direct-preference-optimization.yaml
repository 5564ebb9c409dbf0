name: eric-mitchell/direct-preference-optimization
commit: f8b8c0f49dc9
field: language
group: tuning
framework: torch
calls:
- causal_lm
- dataset
- hydra
- +tensor_parallel
- +wandb
own_modules:
- train
by_hand: -r requirements.txt
worked_on: 2023-06-22 2023-06-30 2023-07-05 2023-07-10 2023-07-12 2023-07-18 2023-07-23 2023-11-25
last_changed: '2023-12-14'
imports: bs4 datasets hydra numpy omegaconf tensor_parallel torch.distributed.fsdp.api torch.distributed.fsdp.wrap torch.multiprocessing
  torch.nn.functional torch.nn.utils.rnn torch.utils.data tqdm transformers wandb
files:
  requirements.txt:
    changed: '2023-06-22'
    text: |
      ipykernel==6.23.1
      numpy==1.24.3
      tokenizers==0.13.3
      torch==2.0.1
      tqdm==4.65.0
      transformers==4.29.2
      datasets==2.12.0
      beautifulsoup4==4.12.2
      wandb==0.15.3
      hydra-core==1.3.2
      tensor-parallel==1.2.4
