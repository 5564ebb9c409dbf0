name: facebookresearch/MRQ
commit: 8a44a7d4b1cf
field: reinforcement
group: held-out
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
- dm_control
own_modules:
- MRQ.models
- MRQ.buffer
python: '3.11'
by_hand: -r requirements.txt
worked_on: 2025-01-28 2025-01-29 2025-02-05
last_changed: '2025-02-05'
imports: gymnasium numpy torch.nn.functional
files:
  requirements.txt:
    changed: '2025-01-28'
    text: |
      ale_py>=0.10.1
      dm_control>=1.0.25
      gymnasium>=1.0.0
      imageio>=2.0.0
      numpy>=2.0.0
      opencv_python>=4.10.0.84
      torch>=2.3.0
