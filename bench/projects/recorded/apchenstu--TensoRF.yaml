name: apchenstu/TensoRF
commit: 6a1e23b10b95
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- vision
- opencv
- summary_writer
- +configargparse
- +kornia:create_meshgrid
- +skimage.measure
own_modules:
- train
python: '3.8'
by_hand: torch torchvision tqdm scikit-image opencv-python configargparse lpips imageio-ffmpeg kornia tensorboard
worked_on: 2022-03-17 2022-03-18 2022-03-22 2022-03-30 2022-06-30 2023-09-27
last_changed: '2025-06-19'
imports: PIL configargparse cv2 kornia numpy plyfile scipy.signal skimage.measure torch.nn.functional torch.utils.data
  torch.utils.tensorboard torchvision.transforms tqdm.auto
readme: |-
  conda create python=3.8
  pip install torch torchvision
  pip install tqdm scikit-image opencv-python configargparse lpips imageio-ffmpeg kornia lpips tensorboard
