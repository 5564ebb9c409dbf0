name: haotian-liu/LLaVA
commit: c121f0432da2
field: language
group: tuning
framework: torch
calls:
- lora_trainer
- clip_text
- vision
- +gradio
own_modules:
- llava.model.builder
- llava.eval.run_llava
python: '3.10'
by_hand: -e .
worked_on: 2023-10-11 2023-10-12 2023-10-13 2023-10-17 2023-10-18 2023-10-21 2023-10-23 2023-10-24 2023-10-25 2023-10-26
  2023-10-28 2023-10-29 2023-10-30 2023-10-31 2023-11-04 2023-11-05 2023-11-08 2023-11-24 2023-11-27 2024-01-31 2024-02-01
  2024-02-02 2024-02-03 2024-02-04 2024-02-05 2024-02-06 2024-02-07 2024-03-09 2024-04-12 2024-04-18
last_changed: '2024-05-11'
package: llava
imports: PIL cog fastapi.responses fire flash_attn.bert_padding gradio numpy openai packaging pandas ray requests sglang.backend.runtime_endpoint
  shortuuid tokenizers torch.nn torch.utils.data tqdm transformers.generation.streamers transformers.generation.utils
  transformers.modeling_outputs transformers.models.llama.modeling_llama transformers.trainer uvicorn
readme: conda create python=3.10
files:
  pyproject.toml:
    changed: '2024-02-04'
    text: |
      [project]
      name = "llava"
      requires-python = ">=3.8"
      dependencies = ["torch==2.1.2", "torchvision==0.16.2", "transformers==4.37.2", "tokenizers==0.15.1", "sentencepiece==0.1.99", "shortuuid", "accelerate==0.21.0", "peft", "bitsandbytes", "pydantic", "markdown2[all]", "numpy", "scikit-learn==1.2.2", "gradio==4.16.0", "gradio_client==0.8.1", "requests", "httpx==0.24.0", "uvicorn", "fastapi", "einops==0.6.1", "einops-exts==0.0.4", "timm==0.6.13"]
      optional-dependencies = {"train" = ["deepspeed==0.12.6", "ninja", "wandb"], "build" = ["build", "twine"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
