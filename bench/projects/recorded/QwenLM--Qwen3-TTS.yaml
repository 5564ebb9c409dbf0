name: QwenLM/Qwen3-TTS
commit: 022e286b98fb
field: speech
group: held-out
framework: torch
calls:
- torch_numpy
- causal_lm
- mel
- +soundfile
own_modules:
- qwen_tts
python: '3.12'
by_hand: -e .
worked_on: 2026-01-22 2026-01-23 2026-02-04 2026-02-05 2026-02-06 2026-03-17
last_changed: '2026-03-17'
package: qwen_tts
imports: accelerate einops gradio huggingface_hub librosa.filters numpy onnxruntime safetensors.torch soundfile sox torch.nn.functional
  torch.nn.utils.rnn torch.optim torch.utils.data torchaudio.compliance.kaldi transformers.activations transformers.cache_utils
  transformers.configuration_utils transformers.feature_extraction_utils transformers.generation transformers.integrations
  transformers.masking_utils transformers.modeling_flash_attention_utils transformers.modeling_layers transformers.modeling_outputs
  transformers.modeling_rope_utils transformers.modeling_utils transformers.processing_utils transformers.utils.deprecation
  transformers.utils.generic transformers.utils.hub
readme: |-
  conda create python=3.12
  pip install -e .
files:
  pyproject.toml:
    changed: '2026-02-06'
    text: |
      [project]
      name = "qwen-tts"
      requires-python = ">=3.9"
      dependencies = ["transformers==4.57.3", "accelerate==1.12.0", "gradio", "librosa", "torchaudio", "soundfile", "sox", "onnxruntime", "einops"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=68", "wheel"]
      build-backend = "setuptools.build_meta"
