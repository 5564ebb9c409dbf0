name: Lifelong-Robot-Learning/LIBERO
commit: 8f1084e3132a
field: robotics
group: tuning
framework: torch
calls:
- torch_step
- vision
- opencv
- bert
- hydra
- +robomimic.models.base_nets
- +bddl.parsing
- +thop
- +gym
- +wandb
own_modules:
- libero.lifelong.models
- libero.lifelong.datasets
- libero.lifelong.utils
python: '3.8'
by_hand: -r requirements.txt
worked_on: 2023-06-07 2023-06-18 2023-08-28 2023-09-22 2023-09-23 2023-10-02 2023-12-25 2024-12-10 2025-03-15
last_changed: '2025-03-15'
imports: PIL bddl.parsing cloudpickle cv2 easydict einops.layers.torch gym h5py hydra.utils imageio matplotlib.cm mujoco
  numpy omegaconf robomimic.models.base_nets robomimic.utils.dataset robomimic.utils.file_utils robomimic.utils.obs_utils
  robomimic.utils.tensor_utils robosuite.environments.manipulation.single_arm_env robosuite.macros robosuite.models.arenas
  robosuite.models.objects robosuite.models.robots.manipulators.manipulator_model robosuite.models.tasks robosuite.robots.single_arm
  robosuite.utils.errors robosuite.utils.input_utils robosuite.utils.mjcf_utils robosuite.utils.observables robosuite.utils.placement_samplers
  robosuite.utils.transform_utils robosuite.wrappers termcolor thop torch.distributions torch.multiprocessing torch.nn.functional
  torch.utils.data torchvision tqdm transformers wandb yaml
readme: conda create python=3.8
files:
  requirements.txt:
    changed: '2024-12-10'
    text: |
      hydra-core==1.2.0
      numpy==1.22.4
      wandb==0.13.1
      easydict==1.9
      transformers==4.21.1
      opencv-python==4.6.0.66
      robomimic==0.2.0
      einops==0.4.1
      thop==0.1.1-2209072238
      robosuite==1.4.0
      bddl==1.0.1
      future==0.18.2
      matplotlib==3.5.3
      cloudpickle==2.1.0
      gym==0.25.2
    earlier:
      '2023-06-07': |
        hydra-core==1.2.0
        numpy==1.22.4
        wandb==0.13.1
        easydict==1.9
        transformers==4.21.1
        opencv-python==4.6.0.66
        robomimic==0.2.0
        einops==0.4.1
        thop==0.1.1-2209072238
        robosuite
        bddl==1.0.1
        future==0.18.2
        matplotlib==3.5.3
        cloudpickle==2.1.0
        gym==0.25.2
  setup.py:
    changed: '2023-06-07'
    text: |
      from setuptools import setup

      setup(
          name='libero',
          install_requires=[],
          python_requires='>=3',
          packages=[],
      )
