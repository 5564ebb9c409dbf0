name: eloialonso/diamond
commit: 5bcd1599755b
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- atari
- hydra
- opencv
- +torcheval.metrics.functional:multiclass_confusion_matrix
- +wandb
own_modules:
- src.utils
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2024-05-19 2024-05-21 2024-05-22 2024-07-31 2024-10-10 2024-10-11 2024-10-12 2024-10-14 2024-11-11
last_changed: '2024-12-06'
imports: PIL ale_py cv2 gymnasium.core gymnasium.spaces gymnasium.vector huggingface_hub hydra.utils numpy omegaconf pygame
  torch.distributed torch.distributions.categorical torch.multiprocessing torch.nn.functional torch.nn.parallel torch.optim.lr_scheduler
  torch.utils.data torcheval.metrics.functional tqdm wandb
readme: conda create python=3.10
files:
  requirements.txt:
    changed: '2024-11-11'
    text: |
      gymnasium==0.29.1
      ale-py==0.9.0
      h5py==3.11.0
      huggingface-hub==0.17.2
      hydra-core==1.3
      numpy==1.26.0
      opencv-python==4.10.0.84
      pillow==10.3.0
      pygame==2.5.2
      torch==2.4.1
      torcheval==0.0.7
      tqdm==4.66.4
      wandb==0.17.0
