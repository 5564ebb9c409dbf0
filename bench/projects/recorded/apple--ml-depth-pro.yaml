name: apple/ml-depth-pro
commit: 9efe5c1def37
field: 3D
group: tuning
framework: torch
calls:
- vit
- vision
- +pillow_heif:register_heif_opener
own_modules:
- depth_pro
- depth_pro.cli.run
python: '3.9'
by_hand: -e .
worked_on: 2024-09-30 2024-10-04 2024-10-05
last_changed: '2025-04-21'
package: depth_pro
imports: PIL.Image matplotlib numpy pillow_heif timm torch.nn.functional torch.utils.checkpoint torchvision.transforms
  tqdm
readme: conda create python=3.9
files:
  pyproject.toml:
    changed: '2024-09-30'
    text: |
      [project]
      name = "depth_pro"
      dependencies = ["torch", "torchvision", "timm", "numpy<2", "pillow_heif", "matplotlib"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools", "setuptools-scm"]
      build-backend = "setuptools.build_meta"
