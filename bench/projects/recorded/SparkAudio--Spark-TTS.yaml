name: SparkAudio/Spark-TTS
commit: 2f1ea9082400
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- audio_file
- torch_mel
- +einx
- +soxr
- +gradio
own_modules:
- cli.SparkTTS
python: '3.12'
by_hand: -r requirements.txt
worked_on: 2025-02-25 2025-02-26 2025-02-27 2025-02-28 2025-03-02 2025-03-07 2025-03-09 2025-03-10 2025-03-11 2025-03-12
  2025-03-21 2025-04-09
last_changed: '2025-04-09'
imports: einops.layers.torch einx gradio numpy.lib.stride_tricks omegaconf packaging requests safetensors.torch soundfile
  soxr tensorrt_llm._utils tensorrt_llm.logger tensorrt_llm.mapping tensorrt_llm.models.modeling_utils tensorrt_llm.quantization
  torch.amp torch.distributed torch.nn.functional torch.nn.utils torch.utils.dlpack torchaudio tqdm transformers triton_python_backend_utils
  tritonclient.grpc.aio tritonclient.utils
readme: conda create python=3.12
files:
  requirements.txt:
    changed: '2025-02-26'
    text: |
      einops==0.8.1
      einx==0.3.0
      numpy==2.2.3
      omegaconf==2.3.0
      packaging==24.2
      safetensors==0.5.2
      soundfile==0.12.1
      soxr==0.5.0.post1
      torch==2.5.1
      torchaudio==2.5.1
      tqdm==4.66.5
      transformers==4.46.2
      gradio==5.18.0
