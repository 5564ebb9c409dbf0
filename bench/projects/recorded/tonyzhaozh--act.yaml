name: tonyzhaozh/act
commit: 742c753c0d4a
field: robotics
group: tuning
framework: torch
calls:
- vision
- dm_control
- opencv
- torch_numpy
- +h5py
own_modules:
- imitate_episodes
python: '3.9'
by_hand: '''torch==2.0.0.*'' ''torchvision==0.15.0.*'' ''pyquaternion==0.9.9.*'' ''pyyaml==6.0.*'' ''rospkg==1.5.0.*''
  ''pexpect==4.8.0.*'' ''mujoco==2.3.3.*'' ''dm_control==1.0.9.*'' ''opencv-python==4.7.0.*'' ''matplotlib==3.7.1.*''
  ''einops==0.6.0.*'' ''packaging==23.0.*'' ''h5py==3.8.0.*'' ''ipython==8.12.0.*'''
worked_on: 2023-02-24 2023-03-06 2023-03-14 2023-04-11 2023-04-14 2023-06-23 2023-09-05
last_changed: '2024-01-28'
imports: IPython cv2 dm_control.rl dm_control.suite einops h5py matplotlib.pyplot numpy packaging pandas pyquaternion
  seaborn setuptools torch.autograd torch.distributed torch.nn.functional torch.utils.data torchvision.models._utils torchvision.ops.boxes
  torchvision.transforms tqdm
readme: |-
  conda create python=3.8
  pip install torchvision
  pip install torch
  pip install pyquaternion
  pip install pyyaml
  pip install rospkg
  pip install pexpect
  pip install mujoco==2.3.7
  pip install dm_control==1.0.14
  pip install opencv-python
  pip install matplotlib
  pip install einops
  pip install packaging
  pip install h5py
  pip install ipython
files:
  conda_env.yaml:
    changed: '2023-04-11'
    text: |
      channels:
      - pytorch
      - nvidia
      - conda-forge
      dependencies:
      - python=3.9
      - pip=23.0.1
      - pytorch=2.0.0
      - torchvision=0.15.0
      - pytorch-cuda=11.8
      - pyquaternion=0.9.9
      - pyyaml=6.0
      - rospkg=1.5.0
      - pexpect=4.8.0
      - mujoco=2.3.3
      - dm_control=1.0.9
      - py-opencv=4.7.0
      - matplotlib=3.7.1
      - einops=0.6.0
      - packaging=23.0
      - h5py=3.8.0
      - ipython=8.12.0
