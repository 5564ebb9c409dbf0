name: nicklashansen/tdmpc2
commit: e9f59321933c
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- replay_buffer
- dm_control
- gymnasium
- hydra
- +pandas
own_modules:
- tdmpc2.common.buffer
- tdmpc2.common.layers
- tdmpc2.common.scale
python: '3.11'
by_hand: torch==2.7.1 dm-control==1.0.16 glfw==2.7.0 gymnasium==0.29.1 ffmpeg==1.4 imageio==2.34.1 imageio-ffmpeg==0.4.9
  h5py==3.11.0 hydra-core==1.3.2 hydra-submitit-launcher==1.2.0 submitit==1.5.1 omegaconf==2.3.0 moviepy==1.0.3 mujoco==3.1.2
  numpy==1.24.4 tensordict==0.8.3 torchrl==0.8.1 kornia==0.7.2 termcolor==2.4.0 tqdm==4.66.4 pandas==2.0.3 wandb==0.17.4
worked_on: 2024-01-11 2024-01-12 2024-01-22 2024-02-02 2024-03-27 2024-09-25 2024-10-18 2024-10-21 2024-10-25 2024-10-27
  2024-10-31 2024-11-04 2024-11-10 2024-11-28 2024-12-03 2024-12-10 2024-12-11 2024-12-19 2024-12-24 2024-12-25 2025-01-20
  2025-01-21 2025-02-06 2025-02-28 2025-04-09 2025-04-10 2025-04-15 2025-05-02 2025-05-20 2026-07-13
last_changed: '2026-07-13'
imports: dm_control.rl dm_control.suite.wrappers dm_control.utils gym gymnasium hydra imageio mani_skill2.envs metaworld.envs
  nautilus_launcher numpy omegaconf pandas tensordict.nn tensordict.tensordict termcolor torch.nn.functional torchrl.data.replay_buffers.samplers
  tqdm
files:
  docker/environment.yaml:
    changed: '2026-07-13'
    text: |
      channels:
      - conda-forge
      - defaults
      dependencies:
      - glew=2.2.0
      - glib=2.78.4
      - pip=24.0
      - python=3.11
      - pip:
        - torch==2.7.1
        - dm-control==1.0.16
        - glfw==2.7.0
        - gymnasium==0.29.1
        - ffmpeg==1.4
        - imageio==2.34.1
        - imageio-ffmpeg==0.4.9
        - h5py==3.11.0
        - hydra-core==1.3.2
        - hydra-submitit-launcher==1.2.0
        - submitit==1.5.1
        - omegaconf==2.3.0
        - moviepy==1.0.3
        - mujoco==3.1.2
        - numpy==1.24.4
        - tensordict==0.8.3
        - torchrl==0.8.1
        - kornia==0.7.2
        - termcolor==2.4.0
        - tqdm==4.66.4
        - pandas==2.0.3
        - wandb==0.17.4
    earlier:
      '2024-03-27': |
        channels:
        - pytorch-nightly
        - nvidia
        - conda-forge
        - defaults
        dependencies:
        - cudatoolkit=11.7
        - glew=2.1.0
        - glib=2.68.4
        - pip=21.0
        - python=3.9.0
        - pytorch>=2.2.2
        - torchvision>=0.16.2
        - pip:
          - absl-py==2.0.0
          - cython<3
          - dm-control==1.0.8
          - ffmpeg==1.4
          - glfw==2.6.4
          - hydra-core==1.3.2
          - hydra-submitit-launcher==1.2.0
          - imageio==2.33.1
          - imageio-ffmpeg==0.4.9
          - kornia==0.7.1
          - moviepy==1.0.3
          - mujoco==2.3.1
          - mujoco-py==2.1.2.14
          - numpy==1.23.5
          - omegaconf==2.3.0
          - open3d==0.18.0
          - opencv-contrib-python==4.9.0.80
          - opencv-python==4.9.0.80
          - pandas==2.1.4
          - sapien==2.2.1
          - submitit==1.5.1
          - setuptools==65.5.0
          - patchelf==0.17.2.1
          - protobuf==4.25.2
          - pillow==10.2.0
          - pyquaternion==0.9.9
          - tensordict-nightly==2024.3.26
          - termcolor==2.4.0
          - torchrl-nightly==2024.3.26
          - transforms3d==0.4.1
          - trimesh==4.0.9
          - tqdm==4.66.1
          - wandb==0.16.2
          - wheel==0.38.0
      '2025-04-09': |
        channels:
        - pytorch-nightly
        - nvidia
        - conda-forge
        - defaults
        dependencies:
        - glew=2.2.0
        - glib=2.78.4
        - pip=24.0
        - python=3.9
        - pytorch=2.6.0.dev20241112
        - pytorch-cuda=12.4
        - torchvision=0.15.2
        - pip:
          - dm-control==1.0.16
          - glfw==2.7.0
          - gymnasium==0.29.1
          - ffmpeg==1.4
          - imageio==2.34.1
          - imageio-ffmpeg==0.4.9
          - h5py==3.11.0
          - hydra-core==1.3.2
          - hydra-submitit-launcher==1.2.0
          - submitit==1.5.1
          - omegaconf==2.3.0
          - moviepy==1.0.3
          - mujoco==3.1.2
          - numpy==1.24.4
          - tensordict-nightly==2025.1.1
          - torchrl-nightly==2025.1.1
          - kornia==0.7.2
          - termcolor==2.4.0
          - tqdm==4.66.4
          - pandas==2.0.3
          - wandb==0.17.4
