name: SWivid/F5-TTS
commit: 2ae2c9bd9b64
field: speech
group: tuning
framework: torch
calls:
- torch_step
- torch_mel
- audio_file
- hydra
- +vocos:Vocos
- +x_transformers.x_transformers:RotaryEmbedding
- +transformers:pipeline
- +torchdiffeq:odeint
own_modules:
- f5_tts.api
python: '3.11'
by_hand: -e .
worked_on: 2025-10-20 2025-10-21 2025-10-22 2025-10-24 2025-10-26 2025-10-27 2025-11-03 2025-11-08 2025-11-09 2025-11-28
  2025-12-20 2025-12-21 2025-12-26 2026-01-21 2026-01-22 2026-01-25 2026-01-26 2026-02-02 2026-02-14 2026-02-16 2026-02-23
  2026-02-25 2026-03-04 2026-03-07 2026-03-24 2026-04-04 2026-04-16 2026-04-17 2026-04-20 2026-05-12
last_changed: '2026-05-18'
package: f5_tts
imports: accelerate.utils cached_path click conv_stft datasets.arrow_writer ema_pytorch f5_tts_trtllm gradio huggingface_hub
  hydra.utils librosa.filters matplotlib.pylab numpy omegaconf psutil pyaudio pydub pypinyin requests rjieba safetensors.torch
  scipy.io scipy.signal soundfile tensorrt tensorrt_llm._common tensorrt_llm._utils tensorrt_llm.logger tensorrt_llm.mapping
  tensorrt_llm.models.convert_utils tensorrt_llm.runtime.session thop tomli torch.distributed torch.nn.functional torch.nn.utils.rnn
  torch.optim.lr_scheduler torch.utils.data torch.utils.dlpack torchaudio torchdiffeq tqdm transformers triton_python_backend_utils
  tritonclient.grpc.aio tritonclient.utils unidecode vocos wandb x_transformers.x_transformers
readme: |-
  conda create python=3.11
  pip install torch torchaudio
  pip install f5-tts
  pip install pre-commit
files:
  pyproject.toml:
    changed: '2026-04-20'
    text: |
      [project]
      name = "f5-tts"
      dependencies = ["accelerate>=0.33.0", "bitsandbytes>0.37.0; platform_machine!='arm64' and platform_system!='Darwin'", "cached_path", "click", "datasets", "ema_pytorch>=0.5.2", "gradio>=6.0.0,<6.11", "hydra-core>=1.3.0", "librosa", "matplotlib", "numpy<=1.26.4; python_version<='3.10'", "pydub", "pypinyin", "rjieba", "safetensors", "soundfile", "tomli", "torch>=2.0.0", "torchaudio>=2.0.0", "torchcodec", "torchdiffeq", "tqdm>=4.65.0", "transformers", "transformers_stream_generator", "unidecode", "vocos", "wandb", "x_transformers>=1.31.14"]
      optional-dependencies = {"eval" = ["faster_whisper==0.10.1", "funasr", "jiwer", "modelscope", "zhconv", "zhon"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools >= 61.0", "setuptools-scm>=8.0"]
      build-backend = "setuptools.build_meta"
