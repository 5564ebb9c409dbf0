name: prs-eth/Marigold
commit: b1dffaaa3f7a
field: 3D
group: tuning
framework: torch
calls:
- unet
- vae
- clip_text
- vision
own_modules:
- script.depth.run
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2023-12-04 2023-12-05 2023-12-11 2023-12-15 2023-12-19 2023-12-20 2024-01-11 2024-01-31 2024-03-04 2024-03-11
  2024-03-22 2024-03-28 2024-03-29 2024-03-30 2024-04-09 2024-04-11 2024-04-15 2024-04-16 2024-04-24 2024-04-28 2024-05-15
  2024-05-17 2024-05-24 2024-05-25 2024-08-16 2024-08-20 2024-09-17 2025-03-23 2025-03-24
last_changed: '2025-05-15'
imports: PIL cv2 diffusers.utils h5py hypersim_util matplotlib numpy omegaconf pandas pylab sklearn.preprocessing tabulate
  torch.nn.parameter torch.optim.lr_scheduler torch.utils.data torch.utils.tensorboard torchmetrics.image torchvision.transforms.functional
  tqdm.auto transformers wandb
files:
  requirements.txt:
    changed: '2025-03-23'
    text: |
      accelerate>=0.22.0
      diffusers>=0.25.0
      matplotlib
      scipy
      torch==2.4.1
      torchvision==0.19.1
      transformers>=4.32.1
    earlier:
      '2024-04-28': |
        accelerate>=0.22.0
        diffusers>=0.25.0
        matplotlib
        scipy
        torch==2.0.1
        torchvision==0.15.2
        transformers>=4.32.1
      '2024-09-17': |
        accelerate>=0.22.0
        diffusers>=0.25.0
        matplotlib
        scipy
        torch==2.4.0
        torchvision==0.19.0
        transformers>=4.32.1
