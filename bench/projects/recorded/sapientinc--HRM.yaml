name: sapientinc/HRM
commit: 42410daaaf6a
field: language
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- hydra
- +argdantic
- +coolname
- +wandb
- +adam_atan2:AdamATan2
own_modules:
- pretrain
- models.hrm.hrm_act_v1
by_hand: torch -r requirements.txt
worked_on: 2025-07-09 2025-07-21 2025-09-09
last_changed: '2025-09-09'
imports: adam_atan2 argdantic coolname huggingface_hub hydra numpy omegaconf pydantic torch.distributed torch.nn.functional
  torch.optim.optimizer torch.utils.data tqdm wandb yaml
readme: |-
  pip3 install packaging ninja wheel setuptools setuptools-scm
  pip3 install flash-attn
files:
  requirements.txt:
    changed: '2025-07-09'
    text: |
      torch
      adam-atan2
      einops
      tqdm
      coolname
      pydantic
      argdantic
      wandb
      omegaconf
      hydra-core
      huggingface_hub
