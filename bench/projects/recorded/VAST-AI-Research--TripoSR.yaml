name: VAST-AI-Research/TripoSR
commit: d26e33181947
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- mesh
- +transformers.models.vit.modeling_vit:ViTModel
- +rembg
- +xatlas
by_hand: torch -r requirements.txt
left_out:
- github.com/tatsy/torchmcubes
worked_on: 2024-03-04 2024-03-05 2024-03-06 2024-03-07 2024-03-11 2024-05-07
last_changed: '2024-05-07'
imports: PIL.Image einops gradio huggingface_hub imageio moderngl numpy omegaconf rembg torch.nn.functional torchmcubes
  transformers.models.vit.modeling_vit trimesh xatlas
files:
  requirements.txt:
    changed: '2024-05-07'
    text: |
      omegaconf==2.3.0
      Pillow==10.1.0
      einops==0.7.0
      transformers==4.35.0
      trimesh==4.0.5
      rembg
      huggingface-hub
      imageio[ffmpeg]
      gradio
      xatlas==0.0.9
      moderngl==5.10.0
