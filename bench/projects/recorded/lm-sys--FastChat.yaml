name: lm-sys/FastChat
commit: 0e6d3e4beaab
field: language
group: tuning
framework: torch
calls:
- trainer
- +accelerate
- +fastapi
- +tiktoken
- +pydantic_settings
own_modules:
- fastchat.serve.cli
by_hand: -e '.[model_worker,webui]'
worked_on: 2024-08-31 2024-09-02 2024-09-03 2024-09-05 2024-09-06 2024-09-09 2024-09-16 2024-09-20 2024-09-23 2024-10-06
  2024-10-11 2024-10-14 2024-10-15 2024-10-16 2024-10-24 2024-11-02 2024-11-13 2024-11-14 2024-11-20 2024-12-19 2024-12-20
  2025-01-11 2025-01-14 2025-01-23 2025-02-06 2025-02-16 2025-02-28 2025-03-01 2025-03-24 2025-04-12
last_changed: '2025-04-12'
package: fschat
imports: PIL accelerate.utils aiohttp anthropic bs4 category dashinfer.helper datasets deepspeed.runtime.zero.partition_parameters
  fastapi.concurrency fastapi.exceptions fastapi.middleware.cors fastapi.responses fastapi.security.http flash_attn.bert_padding
  flash_attn.flash_attn_interface gradio.data_classes httpx huggingface_hub jsonlines kaleido lightllm.server.detokenization.manager
  lightllm.server.httpserver.manager lightllm.server.multimodal_params lightllm.server.req_id_generator lightllm.server.router.manager
  lightllm.server.sampling_params lightllm.utils.net_utils lightllm.utils.start_utils markdownify matplotlib.pyplot mlx.core
  mlx_lm.utils numpy openai opencc orjson pandas peft plotly.express plotly.graph_objects plotly.io polyglot.detect prompt_toolkit.auto_suggest
  prompt_toolkit.completion prompt_toolkit.history prompt_toolkit.key_binding psutil pycld2 pydantic pydantic_settings
  pytz requests rich.console rich.live rich.markdown rwkv.model rwkv.utils scipy.optimize scipy.spatial.distance scipy.special
  seaborn sentence_transformers.util sglang.srt.hf_transformers_utils sglang.srt.utils shortuuid sklearn.cluster sklearn.ensemble
  sklearn.metrics sklearn.model_selection tiktoken torch.distributed torch.nn.functional torch.utils.data tqdm transformers.cache_utils
  transformers.generation.logits_process transformers.modeling_attn_mask_utils transformers.models.llama.modeling_llama
  transformers.trainer_pt_utils uvicorn vllm.engine.arg_utils vllm.sampling_params vllm.utils yaml
files:
  pyproject.toml:
    changed: '2025-01-11'
    text: |
      [project]
      name = "fschat"
      requires-python = ">=3.8"
      dependencies = ["aiohttp", "fastapi", "httpx", "markdown2[all]", "nh3", "numpy", "prompt_toolkit>=3.0.0", "pydantic<3,>=2.0.0", "pydantic-settings", "psutil", "requests", "rich>=10.0.0", "shortuuid", "tiktoken", "uvicorn"]
      optional-dependencies = {"model_worker" = ["accelerate>=0.21", "peft", "sentencepiece", "torch", "transformers>=4.31.0", "protobuf", "openai", "anthropic"], "webui" = ["gradio>=4.10", "plotly", "scipy"], "train" = ["einops", "flash-attn>=2.0", "wandb"], "llm_judge" = ["openai<1", "anthropic>=0.3", "ray"], "dev" = ["black==23.3.0", "pylint==2.8.2"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2024-05-23': |
        [project]
        name = "fschat"
        requires-python = ">=3.8"
        dependencies = ["aiohttp", "fastapi", "httpx", "markdown2[all]", "nh3", "numpy", "prompt_toolkit>=3.0.0", "pydantic<3,>=2.0.0", "pydantic-settings", "psutil", "requests", "rich>=10.0.0", "shortuuid", "tiktoken", "uvicorn"]
        optional-dependencies = {"model_worker" = ["accelerate>=0.21", "peft", "sentencepiece", "torch", "transformers>=4.31.0", "protobuf"], "webui" = ["gradio>=4.10"], "train" = ["einops", "flash-attn>=2.0", "wandb"], "llm_judge" = ["openai<1", "anthropic>=0.3", "ray"], "dev" = ["black==23.3.0", "pylint==2.8.2"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0"]
        build-backend = "setuptools.build_meta"
