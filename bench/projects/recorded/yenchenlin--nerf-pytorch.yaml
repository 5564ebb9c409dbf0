name: yenchenlin/nerf-pytorch
commit: 63a5a630c9ab
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- opencv
- +imageio
own_modules:
- run_nerf
by_hand: -r requirements.txt
worked_on: 2020-03-19 2020-04-05 2020-04-12 2020-04-14 2020-04-16 2020-04-18 2020-04-24 2021-04-21 2021-06-07 2021-06-08
  2021-06-09 2021-09-23 2022-07-28
last_changed: '2022-07-28'
imports: cv2 imageio matplotlib.pyplot numpy torch.nn.functional tqdm
files:
  requirements.txt:
    changed: '2022-07-28'
    text: |
      torch==1.11.0
      torchvision>=0.9.1
      imageio
      imageio-ffmpeg
      matplotlib
      configargparse
      tensorboard>=2.0
      tqdm
      opencv-python
    earlier:
      '2020-04-05': |
        torch>=1.4.0
        torchvision>=0.2.1
        imageio
        imageio-ffmpeg
        matplotlib
        configargparse
        tensorboard==1.14.0
        tqdm
        opencv-python
      '2021-04-21': |
        torch>=1.8
        torchvision>=0.9.1
        imageio
        imageio-ffmpeg
        matplotlib
        configargparse
        tensorboard>=2.0
        tqdm
        opencv-python
