name: microsoft/MoGe
commit: 07444410f1e3
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- vision
- opencv
- mesh
- +scipy.sparse.linalg
- +huggingface_hub:hf_hub_download
by_hand: -e .
left_out:
- github.com/EasternJournalist/utils3d
- github.com/EasternJournalist/pipeline
worked_on: 2024-10-29 2024-10-30 2024-11-03 2024-11-06 2024-11-11 2024-11-28 2024-12-02 2024-12-04 2024-12-05 2024-12-08
  2025-03-18 2025-03-19 2025-03-20 2025-03-23 2025-06-10 2025-07-04 2025-07-11 2025-07-18 2025-07-22 2025-08-01 2025-10-16
  2025-10-20 2025-10-26 2025-11-02
last_changed: '2025-11-02'
package: moge
imports: PIL accelerate.utils click cv2 dinov2.configs dinov2.distributed dinov2.logging dinov2.utils huggingface_hub
  matplotlib mlflow numpy omegaconf pipeline requests scipy.ndimage scipy.signal scipy.sparse.linalg sympy torch.amp torch.nn.functional
  torch.nn.init torch.nn.utils torch.types torch.utils.checkpoint torch.version torchvision.transforms.functional torchvision.transforms.v2.functional
  tqdm utils3d
files:
  pyproject.toml:
    changed: '2025-10-16'
    text: |
      [project]
      name = "moge"
      requires-python = ">=3.9"
      dependencies = ["click", "opencv-python", "scipy", "matplotlib", "trimesh", "pillow", "huggingface_hub", "numpy", "torch>=2.0.0", "torchvision", "gradio"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0", "wheel"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-06-10': |
        [project]
        name = "moge"
        requires-python = ">=3.9"
        dependencies = ["click", "opencv-python", "scipy", "matplotlib", "trimesh", "pillow", "huggingface_hub", "numpy", "torch>=2.0.0", "torchvision", "gradio"]
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0", "wheel"]
        build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2025-10-16'
    text: |
      torch
      torchvision
      gradio
      click
      opencv-python
      scipy
      matplotlib
      trimesh
      pillow
      huggingface_hub
    earlier:
      '2024-11-28': |
        click
        opencv-python
        scipy
        matplotlib
        trimesh
        pillow
        huggingface_hub
      '2025-06-10': |
        torch
        torchvision
        gradio
        click
        opencv-python
        scipy
        matplotlib
        trimesh
        pillow
        huggingface_hub
