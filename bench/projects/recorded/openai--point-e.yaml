name: openai/point-e
commit: fc8a607c08a3
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +skimage.measure:marching_cubes
- +scipy.stats
- +matplotlib.pyplot
- +filelock
by_hand: -e .
left_out:
- github.com/openai/CLIP
worked_on: '2022-12-19'
last_changed: '2022-12-20'
imports: PIL bpy filelock mathutils.noise matplotlib.pyplot numpy requests scipy skimage torch.nn.functional tqdm.auto
files:
  setup.py:
    changed: '2022-12-19'
    text: |
      from setuptools import setup

      setup(
          name='point-e',
          install_requires=['filelock', 'Pillow', 'torch', 'fire', 'humanize', 'requests', 'tqdm', 'matplotlib', 'scikit-image', 'scipy', 'numpy'],
          packages=[],
      )
