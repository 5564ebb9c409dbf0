name: VectorSpaceLab/OmniGen
commit: d4752019ae16
field: diffusion
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- vae
- vit
- dataset
- +peft:LoraConfig
- +accelerate:Accelerator
- +transformers:Phi3Model
own_modules:
- OmniGen
python: '3.10'
by_hand: torch==2.3.1 torchvision -e .
worked_on: 2024-10-16 2024-10-20 2024-10-21 2024-10-22 2024-10-23 2024-10-24 2024-10-25 2024-10-28 2024-10-29 2024-10-30
  2024-10-31 2024-11-01 2024-11-02 2024-11-03 2024-11-04 2024-11-05 2024-11-06 2024-11-07 2024-11-11 2024-11-16 2024-12-06
last_changed: '2025-12-04'
imports: PIL accelerate.utils cog datasets diffusers.loaders diffusers.models diffusers.optimization diffusers.utils gradio
  huggingface_hub numpy peft.utils safetensors.torch spaces timm.models.vision_transformer torch.distributed torch.nn
  torch.utils.checkpoint torch.utils.data.distributed torchvision tqdm transformers.cache_utils transformers.modeling_outputs
  transformers.modeling_utils transformers.utils
readme: |-
  conda create python=3.10
  pip install gradio spaces
files:
  requirements.txt:
    changed: '2024-11-02'
    text: |
      torch==2.3.1
      transformers==4.45.2
      datasets==2.20.0
      accelerate==0.26.1
      jupyter==1.0.0
      numpy==1.26.3
      pillow==10.2.0
      peft==0.13.2
      diffusers==0.30.3
      timm==0.9.16
  setup.py:
    changed: '2024-12-06'
    text: |
      from setuptools import setup

      setup(
          name='OmniGen',
          install_requires=['torch<2.5', 'transformers>=4.45.2', 'datasets', 'accelerate==0.26.1', 'diffusers>=0.30.3', 'timm', 'peft>=0.9.0', 'safetensors', 'setuptools'],
          packages=[],
      )
