name: mistralai/mistral-inference
commit: 2557e12d0e18
field: language
group: tuning
framework: torch
calls:
- torch_step
- +xformers.ops.fmha.attn_bias:BlockDiagonalMask
- +mistral_common.tokens.tokenizers.mistral:MistralTokenizer
- +simple_parsing.helpers:Serializable
own_modules:
- mistral_inference.main
by_hand: -e .
worked_on: 2023-09-27 2023-09-28 2023-10-04 2023-10-17 2023-10-18 2023-12-12 2023-12-13 2024-05-22 2024-05-24 2024-05-30
  2024-06-04 2024-06-05 2024-06-18 2024-07-16 2024-07-18 2024-07-20 2024-08-21 2024-09-13 2024-10-16 2025-03-19 2025-03-20
  2026-02-26
last_changed: '2026-02-26'
package: mistral_inference
imports: PIL fire mistral_common.protocol.instruct.messages mistral_common.protocol.instruct.request mistral_common.tokens.tokenizers.base
  mistral_common.tokens.tokenizers.mistral mistral_common.tokens.tokenizers.sentencepiece mistral_common.tokens.tokenizers.tekken
  numpy safetensors.torch simple_parsing.helpers torch.distributed torch.nn.functional xformers.ops.fmha.attn_bias
readme: |-
  pip install mistral-inference
  pip install packaging mamba-ssm causal-conv1d transformers
files:
  poetry.lock:
    changed: '2025-03-20'
    pins: annotated-types==0.7.0 attrs==23.2.0 certifi==2025.1.31 charset-normalizer==3.4.1 colorama==0.4.6 docstring-parser==0.16
      exceptiongroup==1.2.1 filelock==3.14.0 fire==0.6.0 fsspec==2024.5.0 idna==3.10 iniconfig==2.0.0 intel-openmp==2021.4.0
      jinja2==3.1.4 jsonschema==4.21.1 jsonschema-specifications==2023.12.1 markupsafe==2.1.5 mistral-common==1.5.4 mkl==2021.4.0
      mpmath==1.3.0 mypy==1.10.0 mypy-extensions==1.0.0 mypy-protobuf==3.6.0 networkx==3.2.1 numpy==1.26.4 nvidia-cublas-cu12==12.1.3.1
      nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105 nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==8.9.2.26
      nvidia-cufft-cu12==11.0.2.54 nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.20.5 nvidia-nvjitlink-cu12==12.5.40 nvidia-nvtx-cu12==12.1.105 packaging==24.0 pillow==11.1.0
      pluggy==1.5.0 protobuf==5.27.0 pydantic==2.7.4 pydantic==2.9.2 pydantic-core==2.18.4 pydantic-core==2.23.4 pytest==7.4.4
      referencing==0.35.1 regex==2024.11.6 requests==2.32.3 rpds-py==0.18.1 ruff==0.2.2 safetensors==0.4.3 sentencepiece==0.2.0
      simple-parsing==0.1.5 six==1.16.0 sympy==1.12 tbb==2021.12.0 termcolor==2.4.0 tiktoken==0.9.0 tomli==2.0.1 torch==2.3.0
      triton==2.3.0 types-protobuf==4.24.0.20240129 typing-extensions==4.12.0 urllib3==2.3.0 xformers==0.0.26.post1
  pyproject.toml:
    changed: '2025-03-20'
    text: |
      [build-system]
      requires = ["poetry-core>=1.0.0"]
      build-backend = "poetry.core.masonry.api"
      [tool.poetry]
      name = "mistral_inference"
      dependencies = {"python" = "^3.9.10", "xformers" = ">=0.0.24", "simple-parsing" = ">=0.1.5", "fire" = ">=0.6.0", "mistral_common" = ">=1.5.4", "safetensors" = ">=0.4.0", "pillow" = ">=10.3.0"}
      group = {"dev" = {"dependencies" = {"types-protobuf" = "4.24.0.20240129", "mypy-protobuf" = "^3.5.0", "pytest" = "7.4.4", "ruff" = "^0.2.2", "mypy" = "^1.8.0"}}}
      version = "1.0.0"
      description = ""
      authors = []
    earlier:
      '2024-10-16': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "mistral_inference"
        dependencies = {"python" = "^3.9.10", "xformers" = ">=0.0.24", "simple-parsing" = ">=0.1.5", "fire" = ">=0.6.0", "mistral_common" = ">=1.4.0", "safetensors" = ">=0.4.0", "pillow" = ">=10.3.0"}
        group = {"dev" = {"dependencies" = {"types-protobuf" = "4.24.0.20240129", "mypy-protobuf" = "^3.5.0", "pytest" = "7.4.4", "ruff" = "^0.2.2", "mypy" = "^1.8.0"}}}
        version = "1.0.0"
        description = ""
        authors = []
