name: weipu-zhang/STORM
commit: 1c50658e379d
field: reinforcement
group: held-out
framework: torch
calls:
- torch_step
- atari
- opencv
- +tensorboardX
own_modules:
- train
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2023-10-13 2023-10-15 2023-10-22 2023-12-02 2023-12-22 2024-02-22 2024-06-05
last_changed: '2025-11-25'
imports: colorama cv2 einops.layers.torch gymnasium numpy tensorboardX torch.cuda.amp torch.distributions torch.nn.functional
  tqdm yacs.config
files:
  requirements.txt:
    changed: '2023-10-13'
    text: |
      torch
      torchaudio
      torchvision
      yacs
      tensorboardX
      tensorboard
      moviepy
      colorama
      einops
      tqdm
      opencv-python
      gymnasium[atari,accept-rom-license]
