name: alex-petrenko/sample-factory
commit: 1894bd1e5e6f
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
- +signal_slot.signal_slot:EventLoop
- +faster_fifo:Queue
- +tensorboardX:SummaryWriter
own_modules:
- sample_factory.train
- sf_examples.train_gym_env
by_hand: -e .
worked_on: 2023-02-28 2023-04-15 2023-05-03 2023-05-09 2023-06-19 2023-06-30 2023-10-14 2023-12-13 2023-12-14 2023-12-27
  2023-12-28 2023-12-29 2023-12-31 2024-01-03 2024-01-08 2024-01-10 2024-02-28 2024-03-02 2024-03-05 2024-06-20 2024-08-28
  2024-08-30 2024-10-23 2024-11-15 2024-11-18 2024-11-19 2024-12-31 2025-04-24 2025-05-27 2025-11-05
last_changed: '2025-11-14'
imports: PIL colorlog cv2 deepmind_lab faster_fifo filelock gymnasium.core gymnasium.spaces gymnasium.utils huggingface_hub
  isaacgym isaacgymenvs.tasks isaacgymenvs.utils.reformat nle.nethack.nethack numpy pandas pettingzoo.classic pettingzoo.utils
  psutil pytinyrenderer signal_slot.queue_utils signal_slot.signal_slot tensorboardX torch.distributions torch.jit torch.nn.utils.rnn
  torch.onnx torch.optim torch.utils.dlpack
readme: pip install sample-factory
files:
  pyproject.toml:
    changed: '2024-03-02'
    text: |
      [build-system]
      requires = ["setuptools>=42", "wheel", "Cython"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2022-07-09': |
        [build-system]
        requires = ["setuptools>=42", "wheel", "Cython"]
        build-backend = "setuptools.build_meta"
      '2023-05-03': |
        [build-system]
        requires = ["setuptools>=42", "wheel", "Cython"]
        build-backend = "setuptools.build_meta"
  setup.py:
    changed: '2025-05-27'
    text: |
      from setuptools import setup

      setup(
          name='sample-factory',
          install_requires=['numpy>=1.18.1,<2.0', 'torch>=1.9,<3.0,!=1.13.0', 'gymnasium>=0.27,<1.0', 'pyglet', 'tensorboard>=1.15.0', 'tensorboardx>=2.0', 'psutil>=5.7.0', 'threadpoolctl>=2.0.0', 'colorlog', 'signal-slot-mp>=1.0.3,<2.0', 'filelock', 'wandb>=0.12.9', 'huggingface-hub>=0.10.0,<1.0', 'pandas', 'opencv-python'],
          python_requires='>=3.8',
          packages=[],
      )
    earlier:
      '2023-06-19': |
        from setuptools import setup

        setup(
            name='sample-factory',
            install_requires=['numpy>=1.18.1,<2.0', 'torch>=1.9,<3.0,!=1.13.0', 'gymnasium>=0.27,<1.0', 'pyglet', 'tensorboard>=1.15.0', 'tensorboardx>=2.0', 'psutil>=5.7.0', 'threadpoolctl>=2.0.0', 'colorlog', 'signal-slot-mp>=1.0.3,<2.0', 'filelock', 'opencv-python', 'wandb>=0.12.9', 'huggingface-hub>=0.10.0,<1.0'],
            python_requires='>=3.8',
            packages=[],
        )
      '2023-12-28': |
        from setuptools import setup

        setup(
            name='sample-factory',
            install_requires=['numpy>=1.18.1,<2.0', 'torch>=1.9,<3.0,!=1.13.0', 'gymnasium>=0.27,<1.0', 'pyglet', 'tensorboard>=1.15.0', 'tensorboardx>=2.0', 'psutil>=5.7.0', 'threadpoolctl>=2.0.0', 'colorlog', 'signal-slot-mp>=1.0.3,<2.0', 'filelock', 'opencv-python', 'wandb>=0.12.9', 'huggingface-hub>=0.10.0,<1.0', 'pandas'],
            python_requires='>=3.8',
            packages=[],
        )
      '2024-06-20': |
        from setuptools import setup

        setup(
            name='sample-factory',
            install_requires=['numpy>=1.18.1,<2.0', 'torch>=1.9,<3.0,!=1.13.0', 'gymnasium>=0.27,<1.0', 'pyglet', 'tensorboard>=1.15.0', 'tensorboardx>=2.0', 'psutil>=5.7.0', 'threadpoolctl>=2.0.0', 'colorlog', 'signal-slot-mp>=1.0.3,<2.0', 'filelock', 'wandb>=0.12.9', 'huggingface-hub>=0.10.0,<1.0', 'pandas', 'opencv-python'],
            python_requires='>=3.8',
            packages=[],
        )
      '2024-11-15': |
        from setuptools import setup

        setup(
            name='sample-factory',
            install_requires=['numpy>=1.18.1,<2.0', 'torch>=1.9,<3.0,!=1.13.0', 'gymnasium>=0.27,<1.0', 'pyglet', 'tensorboard>=1.15.0', 'tensorboardx>=2.0', 'psutil>=5.7.0', 'threadpoolctl>=2.0.0', 'colorlog', 'signal-slot-mp>=1.0.3,<2.0', 'filelock', 'wandb>=0.12.9', 'huggingface-hub>=0.10.0,<1.0', 'pandas', 'opencv-python'],
            python_requires='>=3.8',
            packages=[],
        )
