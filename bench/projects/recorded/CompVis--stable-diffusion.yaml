name: CompVis/stable-diffusion
commit: 21f890f9da3c
field: diffusion
group: tuning
framework: torch
calls:
- lightning
- clip_text
- opencv
- +diffusers
- +pytorch_lightning.utilities.distributed:rank_zero_only
python: '3.8'
by_hand: '''torch==1.11.0.*'' ''torchvision==0.12.0.*'' ''numpy==1.19.2.*'' albumentations==0.4.3 diffusers opencv-python==4.1.2.30
  pudb==2019.2 invisible-watermark imageio==2.9.0 imageio-ffmpeg==0.4.2 pytorch-lightning==1.4.2 omegaconf==2.1.1 ''test-tube>=0.7.5''
  ''streamlit>=0.73.1'' einops==0.3.0 torch-fidelity==0.3.0 transformers==4.19.2 torchmetrics==0.6.0 kornia==0.6 -e .'
left_out:
- github.com/CompVis/taming-transformers
- github.com/openai/CLIP
worked_on: 2021-12-21 2021-12-22 2022-01-17 2022-02-21 2022-08-10 2022-08-12 2022-08-19 2022-08-22 2022-10-28 2022-11-06
  2022-11-16
last_changed: '2022-11-16'
imports: IPython.display PIL albumentations clip cv2 diffusers.pipelines.stable_diffusion.safety_checker einops google.colab
  imwatermark ipywidgets kornia natsort numpy omegaconf packaging pytorch_lightning.callbacks pytorch_lightning.trainer
  pytorch_lightning.utilities.distributed scann scipy.interpolate scipy.linalg scipy.stats taming.data.imagenet taming.data.utils
  taming.modules.discriminator.model taming.modules.losses.lpips taming.modules.losses.vqperceptual taming.modules.vqvae.quantize
  torch.nn.functional torch.optim.lr_scheduler torch.utils.data torchvision.datasets.utils torchvision.transforms.functional
  torchvision.utils tqdm transformers
readme: pip install transformers==4.19.2 diffusers invisible-watermark
files:
  environment.yaml:
    changed: '2022-08-22'
    text: |
      channels:
      - pytorch
      - defaults
      dependencies:
      - python=3.8.5
      - pip=20.3
      - cudatoolkit=11.3
      - pytorch=1.11.0
      - torchvision=0.12.0
      - numpy=1.19.2
      - pip:
        - albumentations==0.4.3
        - diffusers
        - opencv-python==4.1.2.30
        - pudb==2019.2
        - invisible-watermark
        - imageio==2.9.0
        - imageio-ffmpeg==0.4.2
        - pytorch-lightning==1.4.2
        - omegaconf==2.1.1
        - test-tube>=0.7.5
        - streamlit>=0.73.1
        - einops==0.3.0
        - torch-fidelity==0.3.0
        - transformers==4.19.2
        - torchmetrics==0.6.0
        - kornia==0.6
        - -e .
    earlier:
      '2021-12-21': |
        channels:
        - pytorch
        - defaults
        dependencies:
        - python=3.8.5
        - pip=20.3
        - cudatoolkit=11.0
        - pytorch=1.7.0
        - torchvision=0.8.1
        - numpy=1.19.2
        - pip:
          - albumentations==0.4.3
          - opencv-python==4.1.2.30
          - pudb==2019.2
          - imageio==2.9.0
          - imageio-ffmpeg==0.4.2
          - pytorch-lightning==1.4.2
          - omegaconf==2.1.1
          - test-tube>=0.7.5
          - streamlit>=0.73.1
          - einops==0.3.0
          - torch-fidelity==0.3.0
          - transformers==4.3.1
          - -e .
  setup.py:
    changed: '2021-12-21'
    text: |
      from setuptools import setup

      setup(
          name='latent-diffusion',
          install_requires=['torch', 'numpy', 'tqdm'],
          packages=[],
      )
