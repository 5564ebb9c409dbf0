name: DepthAnything/Depth-Anything-V2
commit: a561b849ebae
field: 3D
group: tuning
framework: torch
calls:
- vision
- opencv
- torch_numpy
- +gradio_imageslider:ImageSlider
own_modules:
- run
by_hand: -r requirements.txt
worked_on: 2024-06-13 2024-06-14 2024-06-20 2024-07-07 2026-03-24
last_changed: '2026-03-24'
imports: PIL cv2 gradio gradio_imageslider h5py matplotlib numpy open3d torch.backends.cudnn torch.distributed torch.nn.functional
  torch.nn.init torch.optim torch.utils.checkpoint torch.utils.data torch.utils.tensorboard torchvision.transforms
files:
  requirements.txt:
    changed: '2026-03-24'
    text: |
      gradio_imageslider
      gradio
      matplotlib
      opencv-python
      torch
      torchvision
    earlier:
      '2024-06-13': |
        gradio_imageslider
        gradio==4.29.0
        matplotlib
        opencv-python
        torch
        torchvision
