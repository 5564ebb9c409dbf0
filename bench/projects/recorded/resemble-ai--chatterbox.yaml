name: resemble-ai/chatterbox
commit: 5de7a54aa4e5
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- mel
- torch_mel
- +diffusers.models.attention
- +diffusers.models.lora
- +conformer
- +s3tokenizer.model_v2
python: '3.11'
by_hand: -e .
left_out:
- github.com/resemble-ai/Perth
worked_on: 2025-05-28 2025-05-29 2025-05-30 2025-06-04 2025-06-10 2025-06-13 2025-09-04 2025-09-25 2025-12-11 2025-12-12
  2025-12-15 2026-03-09 2026-03-18 2026-03-26 2026-05-01 2026-07-21
last_changed: '2026-07-21'
package: chatterbox_tts
imports: conformer diffusers.models.activations diffusers.models.attention diffusers.models.attention_processor diffusers.models.lora
  diffusers.utils.torch_utils einops gradio huggingface_hub librosa.filters numpy.lib.stride_tricks omegaconf perth pyloudnorm
  s3tokenizer.model_v2 s3tokenizer.utils safetensors.torch scipy.signal tokenizers torch.distributions.uniform torch.nn.functional
  torch.nn.utils.parametrizations torch.utils.checkpoint torchaudio.compliance.kaldi tqdm transformers.generation.logits_process
  transformers.modeling_outputs
readme: |-
  conda create python=3.11
  pip install chatterbox-tts
files:
  pyproject.toml:
    changed: '2026-03-26'
    text: |
      [project]
      name = "chatterbox-tts"
      requires-python = ">=3.10"
      dependencies = ["numpy>=1.24.0,<2.0.0; python_version < '3.13'", "numpy>=2.0.0; python_version >= '3.13'", "librosa==0.11.0", "s3tokenizer", "torch==2.6.0; python_version < '3.14'", "torch>=2.9.0; python_version >= '3.14'", "torchaudio==2.6.0; python_version < '3.14'", "torchaudio>=2.9.0; python_version >= '3.14'", "transformers==5.2.0", "diffusers==0.29.0", "conformer==0.3.2", "safetensors==0.5.3", "spacy-pkuseg", "pykakasi==2.3.0", "gradio==6.8.0", "pyloudnorm", "omegaconf"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
