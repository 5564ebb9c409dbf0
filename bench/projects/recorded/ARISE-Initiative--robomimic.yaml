name: ARISE-Initiative/robomimic
commit: d309eaecc18a
field: robotics
group: tuning
framework: torch
calls:
- vision
- clip_text
- +diffusers.schedulers.scheduling_ddpm:DDPMScheduler
- +h5py
own_modules:
- robomimic.scripts.train
python: '3.9'
by_hand: -e .
worked_on: 2023-07-07 2023-08-21 2023-08-25 2023-09-29 2023-10-02 2023-10-17 2023-10-20 2023-11-30 2023-12-22 2023-12-29
  2024-03-14 2024-07-05 2024-07-15 2024-07-29 2024-09-05 2024-10-07 2025-03-11 2025-04-12 2025-06-27 2025-07-03 2025-07-07
  2025-07-08 2025-07-16 2025-07-22 2025-07-23 2025-08-07 2025-09-16 2025-10-01 2026-02-05 2026-08-09
last_changed: '2026-08-09'
imports: cv2 d4rl diffusers.schedulers.scheduling_ddim diffusers.schedulers.scheduling_ddpm diffusers.training_utils gibson2.envs.semantic_organize_and_fetch
  gibson2.external.pybullet_tools.utils gibson2.utils.custom_utils gym h5py huggingface_hub imageio matplotlib.cm matplotlib.pyplot
  numpy packaging.version psutil pybullet robosuite.utils.transform_utils scipy.spatial.transform six termcolor torch.distributions
  torch.nn.functional torch.optim torch.utils.data torchvision.transforms.functional tqdm yaml
files:
  setup.py:
    changed: '2025-06-27'
    text: |
      from setuptools import setup

      setup(
          name='robomimic',
          install_requires=['numpy>=1.13.3', 'h5py', 'psutil', 'tqdm', 'termcolor', 'tensorboard', 'tensorboardX', 'imageio', 'imageio-ffmpeg', 'matplotlib', 'egl_probe>=1.0.1', 'torch', 'torchvision', 'huggingface_hub==0.23.4', 'transformers==4.41.2', 'diffusers==0.11.1'],
          python_requires='>=3',
          packages=[],
      )
    earlier:
      '2023-07-04': |
        from setuptools import setup

        setup(
            name='robomimic',
            install_requires=['numpy>=1.13.3', 'h5py', 'psutil', 'tqdm', 'termcolor', 'tensorboard', 'tensorboardX', 'imageio', 'imageio-ffmpeg', 'matplotlib', 'egl_probe>=1.0.1', 'torch', 'torchvision'],
            python_requires='>=3',
            packages=[],
        )
      '2025-03-11': |
        from setuptools import setup

        setup(
            name='robomimic',
            install_requires=['numpy>=1.13.3', 'h5py', 'psutil', 'tqdm', 'termcolor', 'tensorboard', 'tensorboardX', 'imageio', 'imageio-ffmpeg', 'matplotlib', 'egl_probe>=1.0.1', 'torch', 'torchvision', 'huggingface_hub'],
            python_requires='>=3',
            packages=[],
        )
