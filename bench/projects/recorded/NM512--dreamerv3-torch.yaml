name: NM512/dreamerv3-torch
commit: 6ef8646d807c
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- +gym.spaces
- dm_control
- summary_writer
- +ruamel.yaml
own_modules:
- dreamer
python: '3.11'
by_hand: -r requirements.txt
worked_on: 2023-06-05 2023-06-13 2023-06-14 2023-06-17 2023-06-18 2023-06-24 2023-06-25 2023-07-02 2023-07-22 2023-07-23
  2023-07-24 2023-07-25 2023-07-27 2023-08-02 2023-08-05 2023-08-16 2023-08-19 2023-09-26 2023-09-27 2023-09-30 2023-10-01
  2024-01-05 2024-01-08 2024-01-14 2024-03-10 2024-09-23 2024-09-26 2024-09-27 2026-02-21 2026-03-03
last_changed: '2026-03-03'
imports: deepmind_lab gym minerl.herobraine.env_spec minerl.herobraine.hero.mc numpy ruamel.yaml torch.nn.functional torch.utils.tensorboard
files:
  requirements.txt:
    changed: '2024-09-23'
    text: |
      torch==2.4.1
      matplotlib==3.5.0
      ruamel.yaml==0.17.4
      moviepy==1.0.3
      einops==0.3.0
      protobuf==3.20.0
      gym==0.22.0
      mujoco==2.3.5
      dm_control==1.0.9
      memory_maze==1.0.3
      crafter==1.8.0
      opencv-python==4.7.0.72
      numpy==1.23.5
      tensorboard==2.17.1
    earlier:
      '2024-01-08': |
        setuptools==60.0.0
        torch==2.0.0
        torchvision==0.15.1
        pandas==1.2.4
        matplotlib==3.5.0
        ruamel.yaml==0.17.4
        moviepy==1.0.3
        einops==0.3.0
        protobuf==3.20.0
        gym==0.19.0
        mujoco==2.3.5
        dm_control==1.0.9
        scipy==1.8.0
        memory_maze==1.0.3
        atari-py==0.2.9
        crafter==1.8.0
        opencv-python==4.7.0.72
        numpy==1.21.0
        tensorboard
