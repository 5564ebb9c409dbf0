name: hiyouga/LLaMA-Factory
commit: ff6d4d12eeb0
field: language
group: tuning
framework: torch
calls:
- lora_trainer
- dataset
- torch_mel
- +av
- +gradio
- +torchdata.stateful_dataloader.sampler
own_modules:
- llamafactory.train.tuner
- llamafactory.chat
python: '3.11'
by_hand: -e .
worked_on: 2026-05-25 2026-05-26 2026-05-30 2026-06-02 2026-06-04 2026-06-05 2026-06-08 2026-06-10 2026-06-16 2026-06-17
  2026-06-21 2026-06-24 2026-06-25 2026-06-26 2026-06-30 2026-07-02 2026-07-07 2026-07-10 2026-07-13 2026-07-17 2026-07-24
  2026-07-27 2026-07-30 2026-07-31 2026-08-03 2026-08-04 2026-08-09 2026-08-10 2026-08-13 2026-08-18
last_changed: '2026-08-18'
package: llamafactory
imports: accelerate.utils av datasets deepspeed.accelerator deepspeed.profiling.flops_profiler fire fsspec huggingface_hub.utils
  hyper_parallel.integration.llamafactory.context_parallel hyper_parallel.platform mcore_adapter.models.converter.post_converter
  mcore_adapter.trainer.dpo_config mcore_adapter.training_args mcore_adapter.utils numpy omegaconf openai packaging peft.tuners.lora
  peft.utils psutil pydantic pytest requests safetensors.torch torch.distributed.checkpoint.state_dict torch.distributed.device_mesh
  torch.distributed.fsdp torch.distributed.tensor torch.multiprocessing torch.nn.functional torch.utils.data torchaudio
  torchdata.stateful_dataloader.sampler tqdm transformers.activations transformers.dynamic_module_utils transformers.image_utils
  transformers.integrations transformers.modeling_utils transformers.models.mllama.processing_mllama transformers.optimization
  transformers.pytorch_utils transformers.trainer transformers.trainer_callback transformers.trainer_pt_utils transformers.trainer_utils
  transformers.training_args transformers.utils.import_utils transformers.utils.versions transformers.video_utils triton.language
  trl.models.utils trl.trainer typing_extensions uvicorn yaml
readme: pip install bitsandbytes
files:
  pyproject.toml:
    changed: '2026-07-24'
    text: |
      [project]
      name = "llamafactory"
      requires-python = ">=3.11.0"
      dependencies = ["torch>=2.4.0", "torchvision>=0.19.0", "torchaudio>=2.4.0", "transformers>=4.55.0,<=5.8.0,!=4.57.0,!=5.6.0", "datasets>=2.16.0,<=4.0.0", "accelerate>=1.3.0,<=1.11.0", "peft>=0.18.0,<=0.18.1", "trl>=0.18.0,<=0.24.0", "torchdata>=0.10.0,<=0.11.0", "gradio>=4.38.0,<=5.50.0", "matplotlib>=3.7.0", "tyro<0.9.0", "einops", "numpy", "pandas", "scipy", "sentencepiece", "tiktoken", "modelscope", "hf-transfer", "safetensors", "av>=10.0.0,<=16.0.0", "fire", "omegaconf", "packaging", "protobuf", "pyyaml", "pydantic", "uvicorn", "fastapi", "sse-starlette"]
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
