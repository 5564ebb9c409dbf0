name: facebookresearch/sam2
commit: 2b90b9f5ceec
field: 3D
group: tuning
framework: torch
calls:
- torch_numpy
- vision
- hydra
- +iopath.common.file_io
own_modules:
- sam2.build_sam
- sam2.sam2_image_predictor
by_hand: -e .
worked_on: 2024-07-29 2024-07-30 2024-08-03 2024-08-05 2024-08-06 2024-08-07 2024-08-08 2024-08-09 2024-08-12 2024-08-13
  2024-08-14 2024-09-28 2024-10-01 2024-10-03 2024-10-05 2024-10-08 2024-12-11 2024-12-12 2024-12-16
last_changed: '2024-12-16'
imports: PIL.Image app_conf av cv2 data.data_types data.loader data.resolver data.schema data.store data.transcoder dataclasses_json
  flask flask_cors hydra.core.global_hydra hydra.utils imagesize inference.data_types inference.multipart inference.predictor
  iopath.common.file_io matplotlib.pyplot numpy omegaconf.listconfig pandas pycocotools.mask skimage.morphology strawberry.file_uploads
  strawberry.flask.views submitit tensordict torch.autograd torch.distributed torch.jit._script torch.nn.functional torch.nn.init
  torch.utils.data.distributed torch.utils.tensorboard torchvision.datasets.vision torchvision.ops.boxes torchvision.transforms.functional
  torchvision.transforms.v2.functional tqdm
readme: |-
  pip install huggingface_hub
  pip install -e .
files:
  pyproject.toml:
    changed: '2024-12-11'
    text: |
      [build-system]
      requires = ["setuptools>=61.0", "torch>=2.5.1"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2024-07-29': |
        [build-system]
        requires = ["setuptools>=61.0", "torch>=2.3.1"]
        build-backend = "setuptools.build_meta"
  setup.py:
    changed: '2024-12-11'
    text: |
      from setuptools import setup

      setup(
          name='SAM-2',
          install_requires=['torch>=2.5.1', 'torchvision>=0.20.1', 'numpy>=1.24.4', 'tqdm>=4.66.1', 'hydra-core>=1.3.2', 'iopath>=0.1.10', 'pillow>=9.4.0'],
          python_requires='>=3.10.0',
          packages=[],
      )
