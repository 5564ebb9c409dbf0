name: stanford-cs336/assignment1-basics
commit: 25a8a49f6460
field: language
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- tiktoken
- +jaxtyping:Float
own_modules:
- cs336_basics
- tests.adapters
by_hand: -e .
worked_on: 2025-04-02 2025-04-03
last_changed: '2025-04-03'
package: cs336_basics
readme: pip install uv
files:
  pyproject.toml:
    changed: '2025-04-03'
    text: |
      [project]
      name = "cs336_basics"
      requires-python = ">=3.12"
      dependencies = ["einops>=0.8.1", "einx>=0.3.0", "jaxtyping>=0.3.0", "numpy>=2.2.3", "psutil>=6.1.1", "pytest>=8.3.4", "regex>=2024.11.6", "submitit>=1.5.2", "tiktoken>=0.9.0", "torch~=2.6.0", "tqdm>=4.67.1", "wandb>=0.19.7"]
      version = "1.0.0"
      [tool.uv]
      package = true
  uv.lock:
    changed: '2025-04-03'
    pins: annotated-types==0.7.0 certifi==2025.1.31 charset-normalizer==3.4.1 click==8.1.8 cloudpickle==3.1.1 colorama==0.4.6
      docker-pycreds==0.4.0 einops==0.8.1 einx==0.3.0 filelock==3.18.0 frozendict==2.4.6 fsspec==2025.3.2 gitdb==4.0.12
      gitpython==3.1.44 idna==3.10 iniconfig==2.1.0 jaxtyping==0.3.0 jinja2==3.1.6 markupsafe==3.0.2 mpmath==1.3.0 networkx==3.4.2
      numpy==2.2.4 nvidia-cublas-cu12==12.4.5.8 nvidia-cuda-cupti-cu12==12.4.127 nvidia-cuda-nvrtc-cu12==12.4.127 nvidia-cuda-runtime-cu12==12.4.127
      nvidia-cudnn-cu12==9.1.0.70 nvidia-cufft-cu12==11.2.1.3 nvidia-curand-cu12==10.3.5.147 nvidia-cusolver-cu12==11.6.1.9
      nvidia-cusparse-cu12==12.3.1.170 nvidia-cusparselt-cu12==0.6.2 nvidia-nccl-cu12==2.21.5 nvidia-nvjitlink-cu12==12.4.127
      nvidia-nvtx-cu12==12.4.127 packaging==24.2 platformdirs==4.3.7 pluggy==1.5.0 protobuf==5.29.4 psutil==7.0.0 pydantic==2.11.1
      pydantic-core==2.33.0 pytest==8.3.5 pyyaml==6.0.2 regex==2024.11.6 requests==2.32.3 sentry-sdk==2.25.0 setproctitle==1.3.5
      setuptools==78.1.0 six==1.17.0 smmap==5.0.2 submitit==1.5.2 sympy==1.13.1 tiktoken==0.9.0 torch==2.6.0 tqdm==4.67.1
      triton==3.2.0 typing-extensions==4.13.0 typing-inspection==0.4.0 urllib3==2.3.0 wadler-lindig==0.1.4 wandb==0.19.8
