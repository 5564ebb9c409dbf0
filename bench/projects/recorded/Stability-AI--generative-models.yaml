name: Stability-AI/generative-models
commit: 0ad7de9a5cb5
field: diffusion
group: tuning
framework: torch
calls:
- torch_numpy
- lightning
- clip_text
- vision
- opencv
- +open_clip
- +kornia
- +torchdata.datapipes.iter
python: '3.10'
by_hand: -r requirements/pt2.txt
left_out:
- github.com/openai/CLIP
worked_on: 2023-06-22 2023-06-25 2023-06-26 2023-06-29 2023-06-30 2023-07-05 2023-07-06 2023-07-07 2023-07-09 2023-07-17
  2023-07-18 2023-07-25 2023-07-26 2023-08-17 2023-11-21 2023-11-22 2023-11-28 2023-11-30 2024-02-21 2024-02-29 2024-03-18
  2024-07-23 2024-07-31 2024-08-01 2024-08-02 2025-05-20
last_changed: '2025-05-20'
package: sgm
imports: PIL clip cv2 einops fire fsspec gradio huggingface_hub imageio imwatermark kornia matplotlib.pyplot natsort numpy
  omegaconf open_clip packaging pytorch_lightning.callbacks pytorch_lightning.loggers pytorch_lightning.trainer pytorch_lightning.utilities
  rembg requests safetensors.torch scipy st_keyup streamlit streamlit_helpers torch.nn.functional torch.optim.lr_scheduler
  torch.utils.checkpoint torch.utils.data torchdata.datapipes.iter torchvision.transforms torchvision.utils tqdm transformers
  wandb webdataset
readme: |-
  pip install streamlit-keyup
  pip install hatch
files:
  pyproject.toml:
    changed: '2023-07-26'
    text: |
      [project]
      name = "sgm"
      requires-python = ">=3.8"
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
  requirements/pt2.txt:
    changed: '2025-05-20'
    text: |
      black==23.7.0
      chardet==5.1.0
      einops>=0.6.1
      fairscale>=0.4.13
      fire>=0.5.0
      fsspec>=2023.6.0
      imageio[ffmpeg]
      imageio[pyav]
      invisible-watermark>=0.2.0
      kornia==0.6.9
      matplotlib>=3.7.2
      natsort>=8.4.0
      ninja>=1.11.1
      numpy==2.1
      omegaconf>=2.3.0
      onnxruntime
      open-clip-torch>=2.20.0
      opencv-python==4.6.0.66
      pandas>=2.0.3
      pillow>=9.5.0
      pudb>=2022.1.3
      pytorch-lightning==2.0.1
      pyyaml>=6.0.1
      rembg
      scipy>=1.10.1
      streamlit>=0.73.1
      tensorboardx==2.6
      timm>=0.9.2
      tokenizers==0.12.1
      torch>=2.0.1
      torchaudio>=2.0.2
      torchdata==0.6.1
      torchmetrics>=1.0.1
      torchvision>=0.15.2
      tqdm>=4.65.0
      transformers==4.19.1
      triton==2.0.0
      urllib3<1.27,>=1.25.4
      wandb>=0.15.6
      webdataset>=0.2.33
      wheel>=0.41.0
      xformers>=0.0.20
      gradio
      streamlit-keyup==0.2.0
    earlier:
      '2023-07-26': |
        black==23.7.0
        chardet==5.1.0
        einops>=0.6.1
        fairscale>=0.4.13
        fire>=0.5.0
        fsspec>=2023.6.0
        invisible-watermark>=0.2.0
        kornia==0.6.9
        matplotlib>=3.7.2
        natsort>=8.4.0
        ninja>=1.11.1
        numpy>=1.24.4
        omegaconf>=2.3.0
        open-clip-torch>=2.20.0
        opencv-python==4.6.0.66
        pandas>=2.0.3
        pillow>=9.5.0
        pudb>=2022.1.3
        pytorch-lightning==2.0.1
        pyyaml>=6.0.1
        scipy>=1.10.1
        streamlit>=0.73.1
        tensorboardx==2.6
        timm>=0.9.2
        tokenizers==0.12.1
        torch>=2.0.1
        torchaudio>=2.0.2
        torchdata==0.6.1
        torchmetrics>=1.0.1
        torchvision>=0.15.2
        tqdm>=4.65.0
        transformers==4.19.1
        triton==2.0.0
        urllib3<1.27,>=1.25.4
        wandb>=0.15.6
        webdataset>=0.2.33
        wheel>=0.41.0
        xformers>=0.0.20
      '2024-03-18': |
        black==23.7.0
        chardet==5.1.0
        einops>=0.6.1
        fairscale>=0.4.13
        fire>=0.5.0
        fsspec>=2023.6.0
        invisible-watermark>=0.2.0
        kornia==0.6.9
        matplotlib>=3.7.2
        natsort>=8.4.0
        ninja>=1.11.1
        numpy>=1.24.4
        omegaconf>=2.3.0
        open-clip-torch>=2.20.0
        opencv-python==4.6.0.66
        pandas>=2.0.3
        pillow>=9.5.0
        pudb>=2022.1.3
        pytorch-lightning==2.0.1
        pyyaml>=6.0.1
        rembg
        scipy>=1.10.1
        streamlit>=0.73.1
        tensorboardx==2.6
        timm>=0.9.2
        tokenizers==0.12.1
        torch>=2.0.1
        torchaudio>=2.0.2
        torchdata==0.6.1
        torchmetrics>=1.0.1
        torchvision>=0.15.2
        tqdm>=4.65.0
        transformers==4.19.1
        triton==2.0.0
        urllib3<1.27,>=1.25.4
        wandb>=0.15.6
        webdataset>=0.2.33
        wheel>=0.41.0
        xformers>=0.0.20
        gradio
        streamlit-keyup==0.2.0
