name: real-stanford/diffusion_policy
commit: 5ba07ac6661d
field: robotics
group: tuning
framework: torch
calls:
- torch_numpy
- unet
- vision
- opencv
- hydra
- numba
- +zarr
- +pymunk.pygame_util
- +gym.spaces
- +robomimic.models.base_nets
- +pytorch3d.transforms
python: '3.9'
by_hand: '''torch==1.12.1.*'' ''torchvision==0.13.1.*'' ''pytorch3d==0.7.0.*'' ''numpy==1.23.3.*'' numba==0.56.4 scipy==1.9.1
  ''opencv-python==4.6.0.*'' ''cffi==1.15.1.*'' ''ipykernel==6.16.*'' ''matplotlib==3.6.1.*'' ''zarr==2.12.0.*'' ''numcodecs==0.10.2.*''
  ''h5py==3.7.0.*'' ''hydra-core==1.2.0.*'' ''einops==0.4.1.*'' ''tqdm==4.64.1.*'' ''dill==0.3.5.1.*'' ''scikit-video==1.1.11.*''
  ''scikit-image==0.19.3.*'' ''gym==0.21.0.*'' ''pymunk==6.2.1.*'' ''wandb==0.13.3.*'' ''threadpoolctl==3.1.0.*'' ''shapely==1.8.4.*''
  ''cython==0.29.32.*'' ''imageio==2.22.0.*'' ''imageio-ffmpeg==0.4.7.*'' ''termcolor==2.0.1.*'' ''tensorboard==2.10.1.*''
  ''tensorboardx==2.5.1.*'' ''psutil==5.9.2.*'' ''click==8.0.4.*'' ''boto3==1.24.96.*'' ''accelerate==0.13.2.*'' ''datasets==2.6.1.*''
  ''diffusers==0.11.1.*'' ''av==10.0.0.*'' ''cmake==3.24.3.*'' imagecodecs==2022.8.8 ''ray[default,tune]==2.2.0'' free-mujoco-py==2.1.6
  pygame==2.1.2 pybullet-svl==3.1.6.4 robomimic==0.2.0 pytorchvideo==0.1.5 imagecodecs==2022.9.26 dm-control==1.0.9'
left_out:
- github.com/cheng-chi/robosuite/archive/277ab9588ad7a4f4b55cf75508b44aa67ec171f0.tar.gz
- github.com/facebookresearch/r3m/archive/b2334e726887fa0206962d7984c69c5fb09cceab.tar.gz
worked_on: 2023-03-07 2023-04-05 2023-06-01 2023-06-07 2023-09-07 2023-09-09 2023-09-10 2023-09-13 2023-10-25 2024-12-24
last_changed: '2024-12-24'
imports: absl adept_envs.base_robot adept_envs.franka.kitchen_multitask_v0 adept_envs.simulation.renderer adept_envs.simulation.sim_robot
  adept_envs.utils.config adept_envs.utils.configurable adept_envs.utils.constants atomics av click cv2 diffusers.optimization
  diffusers.schedulers.scheduling_ddpm diffusers.training_utils dill dm_control.mujoco einops.layers.torch filelock gym.envs.registration
  gym.error gym.spaces gym.utils gym.vector.utils gym.vector.vector_env gym.wrappers h5py hydra.core.hydra_config imagecodecs
  matplotlib.pyplot mjrl.utils.gym_env numba numcodecs.abc numcodecs.registry numpy.typing omegaconf pandas parse_mjl
  pybullet pybullet_data pybullet_utils.bullet_client pygame pymunk.pygame_util pymunk.space_debug_draw_options pymunk.vec2d
  pynput.keyboard pyrealsense2 pytorch3d.transforms ray.util.placement_group ray.util.scheduling_strategies robomimic.algo.algo
  robomimic.config robomimic.envs.env_robosuite robomimic.models.base_nets robomimic.scripts.generate_paper_configs robomimic.utils.env_utils
  robomimic.utils.file_utils robomimic.utils.obs_utils rtde_control rtde_receive scipy.interpolate scipy.ndimage scipy.spatial.transform
  shapely.geometry six skimage.transform skvideo.io spnav termcolor tf_agents.environments.gym_wrapper tf_agents.environments.wrappers
  tf_agents.policies tf_agents.trajectories.time_step tf_agents.typing threadpoolctl torch.nn.functional torch.nn.modules.batchnorm
  torch.optim.lr_scheduler torch.utils.data.dataloader torchvision.transforms.functional tqdm wandb.sdk.data_types.video
  yaml zarr
files:
  conda_environment.yaml:
    changed: '2023-09-13'
    text: |
      channels:
      - pytorch
      - pytorch3d
      - nvidia
      - conda-forge
      dependencies:
      - python=3.9
      - pip=22.2.2
      - cudatoolkit=11.6
      - pytorch=1.12.1
      - torchvision=0.13.1
      - pytorch3d=0.7.0
      - numpy=1.23.3
      - numba==0.56.4
      - scipy==1.9.1
      - py-opencv=4.6.0
      - cffi=1.15.1
      - ipykernel=6.16
      - matplotlib=3.6.1
      - zarr=2.12.0
      - numcodecs=0.10.2
      - h5py=3.7.0
      - hydra-core=1.2.0
      - einops=0.4.1
      - tqdm=4.64.1
      - dill=0.3.5.1
      - scikit-video=1.1.11
      - scikit-image=0.19.3
      - gym=0.21.0
      - pymunk=6.2.1
      - wandb=0.13.3
      - threadpoolctl=3.1.0
      - shapely=1.8.4
      - cython=0.29.32
      - imageio=2.22.0
      - imageio-ffmpeg=0.4.7
      - termcolor=2.0.1
      - tensorboard=2.10.1
      - tensorboardx=2.5.1
      - psutil=5.9.2
      - click=8.0.4
      - boto3=1.24.96
      - accelerate=0.13.2
      - datasets=2.6.1
      - diffusers=0.11.1
      - av=10.0.0
      - cmake=3.24.3
      - llvm-openmp=14
      - imagecodecs==2022.8.8
      - pip:
        - ray[default,tune]==2.2.0
        - free-mujoco-py==2.1.6
        - pygame==2.1.2
        - pybullet-svl==3.1.6.4
        - robomimic==0.2.0
        - pytorchvideo==0.1.5
        - imagecodecs==2022.9.26
        - dm-control==1.0.9
    earlier:
      '2023-03-07': |
        channels:
        - pytorch
        - pytorch3d
        - nvidia
        - conda-forge
        dependencies:
        - python=3.9
        - pip=22.2.2
        - cudatoolkit=11.6
        - pytorch=1.12.1
        - torchvision=0.13.1
        - pytorch3d=0.7.0
        - numpy=1.23.3
        - numba==0.56.4
        - scipy==1.9.1
        - py-opencv=4.6.0
        - cffi=1.15.1
        - ipykernel=6.16
        - matplotlib=3.6.1
        - zarr=2.12.0
        - numcodecs=0.10.2
        - h5py=3.7.0
        - hydra-core=1.2.0
        - einops=0.4.1
        - tqdm=4.64.1
        - dill=0.3.5.1
        - scikit-video=1.1.11
        - scikit-image=0.19.3
        - gym=0.21.0
        - pymunk=6.2.1
        - wandb=0.13.3
        - threadpoolctl=3.1.0
        - shapely=1.8.4
        - cython=0.29.32
        - imageio=2.22.0
        - imageio-ffmpeg=0.4.7
        - termcolor=2.0.1
        - tensorboard=2.10.1
        - tensorboardx=2.5.1
        - psutil=5.9.2
        - click=8.0.4
        - boto3=1.24.96
        - accelerate=0.13.2
        - datasets=2.6.1
        - diffusers=0.11.1
        - av=10.0.0
        - cmake=3.24.3
        - imagecodecs==2022.8.8
        - pip:
          - ray[default,tune]==2.2.0
          - free-mujoco-py==2.1.6
          - pygame==2.1.2
          - pybullet-svl==3.1.6.4
          - robomimic==0.2.0
          - pytorchvideo==0.1.5
          - imagecodecs==2022.9.26
          - dm-control==1.0.9
  conda_environment_macos.yaml:
    changed: '2023-03-07'
    text: |
      channels:
      - pytorch
      - conda-forge
      dependencies:
      - python=3.9
      - pip=22.2.2
      - pytorch=1.12.1
      - torchvision=0.13.1
      - numpy=1.23.3
      - numba==0.56.4
      - scipy==1.9.1
      - py-opencv=4.6.0
      - cffi=1.15.1
      - ipykernel=6.16
      - matplotlib=3.6.1
      - zarr=2.12.0
      - numcodecs=0.10.2
      - h5py=3.7.0
      - hydra-core=1.2.0
      - einops=0.4.1
      - tqdm=4.64.1
      - dill=0.3.5.1
      - scikit-video=1.1.11
      - scikit-image=0.19.3
      - gym=0.21.0
      - pymunk=6.2.1
      - wandb=0.13.3
      - threadpoolctl=3.1.0
      - shapely=1.8.4
      - cython=0.29.32
      - imageio=2.22.0
      - imageio-ffmpeg=0.4.7
      - termcolor=2.0.1
      - tensorboard=2.10.1
      - tensorboardx=2.5.1
      - psutil=5.9.2
      - click=8.0.4
      - boto3=1.24.96
      - accelerate=0.13.2
      - datasets=2.6.1
      - diffusers=0.11.1
      - av=10.0.0
      - cmake=3.24.3
      - imagecodecs==2022.8.8
      - pip:
        - ray[default,tune]==2.2.0
        - pygame==2.1.2
        - robomimic==0.2.0
        - pytorchvideo==0.1.5
        - atomics==1.0.2
        - imagecodecs==2022.9.26
  conda_environment_real.yaml:
    changed: '2023-09-13'
    text: |
      channels:
      - pytorch
      - pytorch3d
      - nvidia
      - conda-forge
      dependencies:
      - python=3.9
      - pip=22.2.2
      - cudatoolkit=11.6
      - pytorch=1.12.1
      - torchvision=0.13.1
      - pytorch3d=0.7.0
      - numpy=1.23.3
      - numba==0.56.4
      - scipy==1.9.1
      - py-opencv=4.6.0
      - cffi=1.15.1
      - ipykernel=6.16
      - matplotlib=3.6.1
      - zarr=2.12.0
      - numcodecs=0.10.2
      - h5py=3.7.0
      - hydra-core=1.2.0
      - einops=0.4.1
      - tqdm=4.64.1
      - dill=0.3.5.1
      - scikit-video=1.1.11
      - scikit-image=0.19.3
      - gym=0.21.0
      - pymunk=6.2.1
      - wandb=0.13.3
      - threadpoolctl=3.1.0
      - shapely=1.8.4
      - cython=0.29.32
      - imageio=2.22.0
      - imageio-ffmpeg=0.4.7
      - termcolor=2.0.1
      - tensorboard=2.10.1
      - tensorboardx=2.5.1
      - psutil=5.9.2
      - click=8.0.4
      - boto3=1.24.96
      - accelerate=0.13.2
      - datasets=2.6.1
      - diffusers=0.11.1
      - av=10.0.0
      - cmake=3.24.3
      - llvm-openmp=14
      - imagecodecs==2022.8.8
      - pip:
        - ray[default,tune]==2.2.0
        - free-mujoco-py==2.1.6
        - pygame==2.1.2
        - pybullet-svl==3.1.6.4
        - robomimic==0.2.0
        - pytorchvideo==0.1.5
        - pyrealsense2==2.51.1.4348
        - ur-rtde==1.5.5
        - atomics==1.0.2
        - imagecodecs==2022.9.26
        - dm-control==1.0.9
        - pynput==1.7.6
    earlier:
      '2023-03-07': |
        channels:
        - pytorch
        - pytorch3d
        - nvidia
        - conda-forge
        dependencies:
        - python=3.9
        - pip=22.2.2
        - cudatoolkit=11.6
        - pytorch=1.12.1
        - torchvision=0.13.1
        - pytorch3d=0.7.0
        - numpy=1.23.3
        - numba==0.56.4
        - scipy==1.9.1
        - py-opencv=4.6.0
        - cffi=1.15.1
        - ipykernel=6.16
        - matplotlib=3.6.1
        - zarr=2.12.0
        - numcodecs=0.10.2
        - h5py=3.7.0
        - hydra-core=1.2.0
        - einops=0.4.1
        - tqdm=4.64.1
        - dill=0.3.5.1
        - scikit-video=1.1.11
        - scikit-image=0.19.3
        - gym=0.21.0
        - pymunk=6.2.1
        - wandb=0.13.3
        - threadpoolctl=3.1.0
        - shapely=1.8.4
        - cython=0.29.32
        - imageio=2.22.0
        - imageio-ffmpeg=0.4.7
        - termcolor=2.0.1
        - tensorboard=2.10.1
        - tensorboardx=2.5.1
        - psutil=5.9.2
        - click=8.0.4
        - boto3=1.24.96
        - accelerate=0.13.2
        - datasets=2.6.1
        - diffusers=0.11.1
        - av=10.0.0
        - cmake=3.24.3
        - imagecodecs==2022.8.8
        - pip:
          - ray[default,tune]==2.2.0
          - free-mujoco-py==2.1.6
          - pygame==2.1.2
          - pybullet-svl==3.1.6.4
          - robomimic==0.2.0
          - pytorchvideo==0.1.5
          - pyrealsense2==2.51.1.4348
          - ur-rtde==1.5.5
          - atomics==1.0.2
          - imagecodecs==2022.9.26
          - dm-control==1.0.9
          - pynput==1.7.6
  setup.py:
    changed: '2023-03-07'
    text: |
      from setuptools import setup

      setup(
          name='diffusion_policy',
          packages=[],
      )
