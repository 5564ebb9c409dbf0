name: Lightricks/LTX-Video
commit: 5260738e1719
field: diffusion
group: tuning
framework: torch
calls:
- torch_step
- t5
- vae
- vision
- +av
- +imageio
- +diffusers.pipelines.pipeline_utils:DiffusionPipeline
- +diffusers.models.normalization:AdaLayerNormSingle
own_modules:
- inference
python: '3.10'
by_hand: -e '.[inference]'
worked_on: 2024-11-21 2024-11-23 2024-11-24 2024-12-11 2024-12-19 2025-02-12 2025-02-13 2025-02-14 2025-02-15 2025-02-16
  2025-03-02 2025-03-03 2025-03-05 2025-04-17 2025-05-06 2025-05-07 2025-05-14 2025-07-01 2025-07-16 2025-07-17
last_changed: '2025-10-23'
package: ltx_video
imports: PIL av diffusers.configuration_utils diffusers.image_processor diffusers.models.activations diffusers.models.attention
  diffusers.models.attention_processor diffusers.models.autoencoders.vae diffusers.models.embeddings diffusers.models.lora
  diffusers.models.modeling_outputs diffusers.models.modeling_utils diffusers.models.normalization diffusers.pipelines.pipeline_utils
  diffusers.schedulers.scheduling_utils diffusers.utils.torch_utils einops huggingface_hub imageio numpy safetensors.torch
  torch.nn.functional torchvision.transforms.functional transformers yaml
files:
  pyproject.toml:
    changed: '2025-07-01'
    text: |
      [project]
      name = "ltx-video"
      requires-python = ">=3.10"
      dependencies = ["torch>=2.1.0", "diffusers>=0.28.2", "transformers>=4.47.2,<4.52.0", "sentencepiece>=0.1.96", "huggingface-hub~=0.30", "einops", "timm"]
      optional-dependencies = {"inference" = ["imageio[ffmpeg]", "av", "torchvision"], "test" = ["pytest"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=42", "wheel"]
      build-backend = "setuptools.build_meta"
