name: mlfoundations/open_clip
commit: 89fb801f1e60
field: language
group: tuning
framework: torch
calls:
- vit
- vision
- +ftfy
own_modules:
- open_clip
- open_clip_train.main
by_hand: -e .
worked_on: 2026-04-29 2026-04-30 2026-05-12 2026-05-13 2026-05-14 2026-05-15 2026-05-16 2026-05-18 2026-05-19 2026-05-20
  2026-05-21 2026-05-22 2026-05-25 2026-05-26 2026-06-01 2026-06-02 2026-06-03 2026-06-04 2026-06-05 2026-06-10 2026-06-11
  2026-06-12 2026-06-15 2026-06-16 2026-06-17 2026-06-19 2026-06-22 2026-06-24 2026-06-25 2026-06-27
last_changed: '2026-06-27'
package: open_clip_torch
imports: PIL braceexpand fsspec ftfy numpy pandas regex timm.layers torch.distributed torch.nn.functional torch.nn.init
  torch.nn.parallel.distributed torch.utils.checkpoint torch.utils.data.dataloader torch.utils.data.distributed torch.utils.flop_counter
  torchlibrosa.augmentation torchlibrosa.stft torchvision.datasets torchvision.ops.misc torchvision.transforms.functional
  tqdm transformers.generation transformers.modeling_outputs webdataset.filters webdataset.tariterators
readme: pip install open_clip_torch
files:
  pyproject.toml:
    changed: '2026-05-19'
    text: |
      [project]
      name = "open_clip_torch"
      requires-python = ">=3.9"
      dependencies = ["torch>=2.6", "torchvision", "regex", "ftfy", "tqdm", "huggingface-hub", "safetensors", "timm>=1.0.17"]
      optional-dependencies = {"training" = ["torch>=2.6", "webdataset>=0.2.5,<=0.2.86", "pandas", "transformers[sentencepiece]", "timm>=1.0.17", "fsspec"], "audio" = ["torchaudio", "torchlibrosa", "openai-whisper", "datasets[audio]"], "test" = ["pytest-split", "pytest>=9.0.3", "open_clip_torch[training,audio]", "requests"]}
      version = "1.0.0"
      [build-system]
      requires = ["pdm-backend"]
      build-backend = "pdm.backend"
  requirements.txt:
    changed: '2026-04-28'
    text: |
      torch>=2.6
      torchvision
      regex
      ftfy
      tqdm
      huggingface_hub
      safetensors
      timm
