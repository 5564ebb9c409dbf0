name: Yuanshi9815/OminiControl
commit: 331dd34e3b06
field: diffusion
group: held-out
framework: torch
calls:
- vae
- clip_text
- t5
- opencv
own_modules:
- omini.pipeline.flux_omini
python: '3.12'
by_hand: -r requirements.txt
worked_on: 2024-11-24 2024-11-25 2024-11-26 2024-12-26 2024-12-27 2024-12-30 2025-01-01 2025-01-07 2025-01-16 2025-01-21
  2025-01-23 2025-03-05 2025-04-01 2025-04-08 2025-04-10 2025-04-12 2025-04-16 2025-04-17 2025-04-22 2025-04-23 2025-04-24
  2025-04-25 2025-04-26 2025-05-06 2025-05-08 2025-05-09 2025-05-11 2025-05-12 2025-05-13 2025-07-03
last_changed: '2025-07-03'
imports: PIL accelerate.utils cv2 datasets diffusers.models.attention_processor diffusers.models.embeddings diffusers.pipelines.flux.pipeline_flux
  lightning numpy peft.tuners.tuners_utils prodigyopt torch.utils.data torchvision.transforms transformers wandb yaml
readme: conda create python=3.12
files:
  requirements.txt:
    changed: '2024-11-26'
    text: |
      transformers
      diffusers
      peft
      opencv-python
      protobuf
      sentencepiece
      gradio
      jupyter
      torchao
