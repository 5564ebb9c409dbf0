name: yyfz/Pi3
commit: 9fa3ddb3f8d5
field: 3D
group: held-out
framework: torch
calls:
- torch_numpy
- vision
- opencv
- +plyfile
own_modules:
- example_mm
- example
by_hand: -r requirements.txt
worked_on: 2025-07-16 2025-07-18 2025-12-19 2025-12-28 2025-12-29 2026-01-05 2026-01-06 2026-01-14 2026-01-28 2026-02-25
  2026-02-27 2026-03-04 2026-03-13 2026-03-19 2026-05-09 2026-05-18
last_changed: '2026-05-18'
package: pi3
imports: PIL cv2 debugpy dinov2.configs dinov2.distributed dinov2.logging dinov2.utils gradio huggingface_hub matplotlib
  numpy omegaconf plyfile scipy.spatial.transform torch.nn.attention torch.nn.functional torch.nn.init torch.nn.utils
  torch.utils.checkpoint torchvision trimesh
files:
  pyproject.toml:
    changed: '2026-01-05'
    text: |
      [project]
      name = "pi3"
      requires-python = ">=3.10.0"
      dependencies = ["safetensors"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0", "wheel"]
      build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2025-07-16'
    text: |
      torch==2.5.1
      torchvision==0.20.1
      numpy==1.26.4
      pillow
      opencv-python
      plyfile
      huggingface_hub
      safetensors
