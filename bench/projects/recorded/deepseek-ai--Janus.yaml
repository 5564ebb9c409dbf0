name: deepseek-ai/Janus
commit: 1daa72fa4090
field: language
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- vit
- vision
- +einops
own_modules:
- janus.models
by_hand: -e .
worked_on: 2024-10-18 2024-10-19 2024-10-20 2024-10-22 2024-11-13 2025-01-27
last_changed: '2025-02-01'
package: janus
imports: PIL.Image attrdict diffusers.models.embeddings einops fastapi.responses gradio numpy requests timm.layers timm.models._manipulate
  torch.distributed torch.nn.functional torchvision.transforms.functional torchvision.utils transformers.configuration_utils
  transformers.image_processing_utils transformers.image_utils transformers.models.llama.modeling_llama transformers.processing_utils
  transformers.utils
readme: pip install -e .
files:
  pyproject.toml:
    changed: '2024-10-18'
    text: |
      [project]
      name = "janus"
      requires-python = ">=3.8"
      dependencies = ["torch>=2.0.1", "transformers>=4.38.2", "timm>=0.9.16", "accelerate", "sentencepiece", "attrdict", "einops"]
      optional-dependencies = {"gradio" = ["gradio==3.48.0", "gradio-client==0.6.1", "mdtex2html==1.3.0", "pypinyin==0.50.0", "tiktoken==0.5.2", "tqdm==4.64.0", "colorama==0.4.5", "Pygments==2.12.0", "markdown==3.4.1", "SentencePiece==0.1.96"], "lint" = ["isort", "black[jupyter] >= 22.6.0", "pylint[spelling] >= 2.15.0", "flake8", "flake8-bugbear", "flake8-comprehensions", "flake8-docstrings", "flake8-pyi", "flake8-simplify", "ruff", "pyenchant", "pre-commit"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=40.6.0", "wheel"]
      build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2024-10-18'
    text: |
      torch==2.0.1
      transformers>=4.38.2
      timm>=0.9.16
      accelerate
      sentencepiece
      attrdict
      einops
      gradio==3.48.0
      gradio-client==0.6.1
      mdtex2html==1.3.0
      pypinyin==0.50.0
      tiktoken==0.5.2
      tqdm==4.64.0
      colorama==0.4.5
      Pygments==2.12.0
      markdown==3.4.1
      SentencePiece==0.1.96
