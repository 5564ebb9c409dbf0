name: Tencent/Hunyuan3D-2
commit: 2ee477019f15
field: 3D
group: tuning
framework: torch
calls:
- torch_numpy
- vae
- vision
- opencv
- mesh
- +pymeshlab
- +xatlas
- +rembg
own_modules:
- hy3dgen.shapegen
- hy3dgen.rembg
by_hand: -r requirements.txt -e .
worked_on: 2025-01-21 2025-01-22 2025-01-23 2025-01-24 2025-01-27 2025-01-29 2025-01-31 2025-02-03 2025-02-04 2025-02-06
  2025-02-12 2025-02-13 2025-02-21 2025-03-17 2025-03-18 2025-03-19 2025-03-20 2025-03-21 2025-03-22 2025-03-23 2025-03-26
  2025-03-28 2025-03-31 2025-04-01 2025-04-14 2025-05-03
last_changed: '2025-05-14'
imports: PIL bpy.props custom_rasterizer_kernel cv2 diffusers.callbacks diffusers.configuration_utils diffusers.image_processor
  diffusers.models.attention_processor diffusers.models.transformers.transformer_2d diffusers.pipelines.stable_diffusion.pipeline_output
  diffusers.pipelines.stable_diffusion.pipeline_stable_diffusion diffusers.schedulers.scheduling_utils diffusers.utils.import_utils
  diffusers.utils.torch_utils einops fastapi.middleware.cors fastapi.responses fastapi.staticfiles gradio numpy pybind11
  pygltflib pymeshlab requests scipy.spatial.transform setuptools skimage torch.distributed torch.nn.functional torch.utils.checkpoint
  torch.utils.cpp_extension torchvision tqdm transformers trimesh uvicorn xatlas yaml
readme: pip install -e .
files:
  requirements.txt:
    changed: '2025-01-22'
    text: |
      ninja
      pybind11
      diffusers
      einops
      opencv-python
      numpy
      torch
      transformers
      torchvision
      omegaconf
      tqdm
      trimesh
      pymeshlab
      pygltflib
      xatlas
      accelerate
      gradio
      fastapi
      uvicorn
      rembg
      onnxruntime
  setup.py:
    changed: '2025-03-21'
    text: |
      from setuptools import setup

      setup(
          name='hy3dgen',
          install_requires=['gradio', 'tqdm>=4.66.3', 'numpy', 'ninja', 'diffusers', 'pybind11', 'opencv-python', 'einops', 'transformers>=4.48.0', 'omegaconf', 'trimesh', 'pymeshlab', 'pygltflib', 'xatlas', 'accelerate', 'gradio', 'fastapi', 'uvicorn', 'rembg', 'onnxruntime'],
          packages=[],
      )
