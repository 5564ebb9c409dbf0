name: TencentARC/InstantMesh
commit: 08822c52fdc3
field: 3D
group: tuning
framework: torch
calls:
- torch_numpy
- lightning
- vae
- clip_text
- vision
- mesh
- +mcubes
- +xatlas
- +rembg
- +diffusers:DiffusionPipeline
python: '3.10'
by_hand: torch==2.1.0 torchvision==0.16.0 torchaudio==2.1.0 xformers==0.0.22.post7 -r requirements.txt
left_out:
- github.com/NVlabs/nvdiffrast/
worked_on: 2024-04-11 2024-04-12 2024-04-13 2024-04-15 2024-04-16 2024-04-17 2024-04-18 2024-05-03 2024-05-05 2024-05-07
  2024-05-27
last_changed: '2025-01-03'
imports: PIL.Image cv2 diffusers.image_processor diffusers.models.attention_processor diffusers.schedulers diffusers.utils.import_utils
  einops gradio huggingface_hub imageio mcubes numpy nvdiffrast.torch omegaconf pytorch_lightning.callbacks pytorch_lightning.strategies
  pytorch_lightning.trainer pytorch_lightning.utilities rembg torch.distributed torch.nn.functional torch.utils.checkpoint
  torch.utils.data.distributed torchmetrics.image.lpip torchvision.transforms torchvision.utils tqdm transformers.activations
  transformers.modeling_outputs transformers.pytorch_utils trimesh webdataset xatlas
readme: |-
  conda create python=3.10
  pip install xformers==0.0.22.post7
files:
  requirements.txt:
    changed: '2024-04-16'
    text: |
      pytorch-lightning==2.1.2
      gradio==3.41.2
      huggingface-hub
      einops
      omegaconf
      torchmetrics
      webdataset
      accelerate
      tensorboard
      PyMCubes
      trimesh
      rembg
      transformers==4.34.1
      diffusers==0.20.2
      bitsandbytes
      imageio[ffmpeg]
      xatlas
      plyfile
