name: lllyasviel/ControlNet
commit: ed85cd1e25a5
field: diffusion
group: tuning
framework: torch
calls:
- lightning
- clip_text
- opencv
- +gradio
- +basicsr
own_modules:
- share
- cldm.model
- cldm.cldm
python: '3.8'
by_hand: '''torch==1.12.1.*'' ''torchvision==0.13.1.*'' ''numpy==1.23.1.*'' gradio==3.16.2 albumentations==1.3.0 opencv-contrib-python==4.3.0.36
  imageio==2.9.0 imageio-ffmpeg==0.4.2 pytorch-lightning==1.5.0 omegaconf==2.1.1 ''test-tube>=0.7.5'' streamlit==1.12.1
  einops==0.3.0 transformers==4.19.2 webdataset==0.2.5 kornia==0.6 open_clip_torch==2.0.2 ''invisible-watermark>=0.1.5''
  streamlit-drawable-canvas==0.8.0 torchmetrics==0.6.0 timm==0.6.12 addict==2.4.0 yapf==0.32.0 prettytable==3.6.0 safetensors==0.2.7
  basicsr==1.4.2'
worked_on: 2023-02-10 2023-02-11 2023-02-12 2023-02-13 2023-02-15 2023-02-16 2023-02-17 2023-02-18 2023-02-19 2023-02-20
  2023-03-28 2023-04-19 2023-04-20 2023-04-23
last_changed: '2023-09-09'
imports: PIL addict albumentations cv2 einops gradio matplotlib.pyplot numpy omegaconf open_clip packaging.version prettytable
  pytorch_lightning.callbacks pytorch_lightning.utilities.distributed scipy.interpolate scipy.linalg scipy.ndimage.filters
  scipy.stats skimage.measure timm.models.layers torch._utils torch.autograd.function torch.distributed torch.multiprocessing
  torch.nn.functional torch.nn.modules.batchnorm torch.nn.modules.module torch.nn.modules.utils torch.nn.parallel._functions
  torch.nn.parallel.distributed torch.nn.parameter torch.nn.utils torch.onnx.operators torch.optim.lr_scheduler torch.utils.checkpoint
  torch.utils.data.dataloader torch.utils.data.dataset torch.utils.model_zoo torchvision.transforms torchvision.utils
  tqdm transformers yaml yapf.yapflib.yapf_api
files:
  environment.yaml:
    changed: '2023-02-16'
    text: |
      channels:
      - pytorch
      - defaults
      dependencies:
      - python=3.8.5
      - pip=20.3
      - cudatoolkit=11.3
      - pytorch=1.12.1
      - torchvision=0.13.1
      - numpy=1.23.1
      - pip:
        - gradio==3.16.2
        - albumentations==1.3.0
        - opencv-contrib-python==4.3.0.36
        - imageio==2.9.0
        - imageio-ffmpeg==0.4.2
        - pytorch-lightning==1.5.0
        - omegaconf==2.1.1
        - test-tube>=0.7.5
        - streamlit==1.12.1
        - einops==0.3.0
        - transformers==4.19.2
        - webdataset==0.2.5
        - kornia==0.6
        - open_clip_torch==2.0.2
        - invisible-watermark>=0.1.5
        - streamlit-drawable-canvas==0.8.0
        - torchmetrics==0.6.0
        - timm==0.6.12
        - addict==2.4.0
        - yapf==0.32.0
        - prettytable==3.6.0
        - safetensors==0.2.7
        - basicsr==1.4.2
