name: xinntao/Real-ESRGAN
commit: a4abfb2979a7
field: diffusion
group: tuning
framework: torch
calls:
- torch_numpy
- vision
- opencv
- +basicsr.data.degradations
- +facexlib
- +gfpgan
own_modules:
- realesrgan
by_hand: -r requirements.txt -e .
worked_on: 2021-07-24 2021-07-25 2021-07-27 2021-07-28 2021-08-01 2021-08-08 2021-08-18 2021-08-22 2021-08-24 2021-08-26
  2021-08-27 2021-08-28 2021-08-31 2021-09-07 2021-09-27 2021-10-22 2021-11-22 2021-11-23 2021-11-28 2021-12-12 2021-12-13
  2022-02-15 2022-02-23 2022-04-24 2022-04-26 2022-05-04 2022-05-24 2022-09-04 2022-09-18 2022-09-20
last_changed: '2024-04-02'
imports: PIL basicsr.archs.rrdbnet_arch basicsr.archs.srvgg_arch basicsr.data.data_util basicsr.data.degradations basicsr.data.transforms
  basicsr.models.sr_model basicsr.models.srgan_model basicsr.train basicsr.utils.download_util basicsr.utils.img_process_util
  basicsr.utils.registry cv2 numpy torch.nn.utils torch.onnx torch.utils torchvision.transforms.functional tqdm
readme: |-
  pip install basicsr
  pip install facexlib
  pip install gfpgan
  pip install -e .
files:
  requirements.txt:
    changed: '2022-09-04'
    text: |
      basicsr>=1.4.2
      facexlib>=0.2.5
      gfpgan>=1.3.5
      numpy
      opencv-python
      Pillow
      torch>=1.7
      torchvision
      tqdm
    earlier:
      '2021-08-27': |
        basicsr>=1.3.3.11
        facexlib>=0.2.0.3
        gfpgan>=0.2.1
        numpy
        opencv-python
        Pillow
        torch>=1.7
        torchvision
        tqdm
  setup.py:
    changed: '2021-10-22'
    text: |
      from setuptools import setup

      setup(
          name='realesrgan',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
