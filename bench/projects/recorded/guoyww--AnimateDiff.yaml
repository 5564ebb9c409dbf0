name: guoyww/AnimateDiff
commit: e92bd5671ba6
field: diffusion
group: tuning
framework: torch
calls:
- vae
- clip_text
- vision
- +diffusers.models.attention:CrossAttention
- +xformers.ops
- +decord
own_modules:
- scripts.animate
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2023-07-09 2023-07-11 2023-07-12 2023-07-18 2023-08-20 2023-09-10 2023-09-25 2023-12-15 2023-12-16 2024-07-17
last_changed: '2024-07-17'
imports: PIL decord diffusers.configuration_utils diffusers.modeling_utils diffusers.models.attention diffusers.models.embeddings
  diffusers.models.unet_2d_condition diffusers.optimization diffusers.pipeline_utils diffusers.pipelines diffusers.schedulers
  diffusers.utils.import_utils einops gradio huggingface_hub imageio numpy omegaconf packaging requests safetensors.torch
  torch.distributed torch.nn.functional torch.nn.parallel torch.optim.swa_utils torch.utils.checkpoint torch.utils.data.dataset
  torch.utils.data.distributed torchvision.transforms tqdm.auto transformers wandb
files:
  requirements.txt:
    changed: '2024-07-17'
    text: |
      torch==2.3.1
      torchvision==0.18.1
      diffusers==0.11.1
      transformers==4.25.1
      xformers==0.0.27
      imageio==2.27.0
      imageio-ffmpeg==0.4.9
      decord==0.6.0
      omegaconf==2.3.0
      gradio==3.36.1
      safetensors
      einops
      wandb
