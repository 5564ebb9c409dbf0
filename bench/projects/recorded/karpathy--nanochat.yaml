name: karpathy/nanochat
commit: 92d63d4e8bb4
field: language
group: tuning
framework: torch
calls:
- torch_step
- tiktoken
- +rustbpe
- +pyarrow.parquet
- +wandb
python: '3.10'
by_hand: -e .
left_out:
- download.pytorch.org/whl/cpu
- download.pytorch.org/whl/cu128
worked_on: 2026-01-30 2026-01-31 2026-02-01 2026-02-02 2026-02-03 2026-02-05 2026-02-06 2026-02-10 2026-02-15 2026-02-16
  2026-02-18 2026-02-21 2026-03-02 2026-03-03 2026-03-04 2026-03-08 2026-03-09 2026-03-11 2026-03-12 2026-03-13 2026-03-14
  2026-03-17 2026-03-24 2026-03-25 2026-03-26 2026-03-31 2026-04-03 2026-04-13 2026-07-02 2026-07-03
last_changed: '2026-07-03'
package: nanochat
imports: datasets filelock jinja2 numpy pyarrow.parquet requests rustbpe tiktoken torch.distributed torch.nn.functional
  wandb yaml
files:
  .python-version:
    changed: '2025-10-13'
    text: |
      3.10
  pyproject.toml:
    changed: '2026-07-03'
    text: |
      [dependency-groups]
      dev = ["ipykernel>=7.1.0", "matplotlib>=3.10.8", "pytest>=8.0.0", "python-dotenv>=1.2.1"]
      [project]
      name = "nanochat"
      requires-python = ">=3.10"
      dependencies = ["filelock>=3.19.0", "kernels>=0.11.7", "numpy>=1.26.0", "psutil>=7.1.0", "pyarrow>=21.0.0", "rustbpe>=0.1.0", "tiktoken>=0.11.0", "torch==2.9.1", "wandb>=0.21.3"]
      optional-dependencies = {"cpu" = ["setuptools>=65.0.0", "torch==2.9.1"], "gpu" = ["torch==2.9.1"]}
      version = "1.0.0"
      [tool.uv]
      default-groups = []
      conflicts = [[{"extra" = "cpu"}, {"extra" = "gpu"}]]
  uv.lock:
    changed: '2026-07-03'
    pins: annotated-types==0.7.0 appnope==0.1.4 asttokens==3.0.1 certifi==2025.8.3 cffi==2.0.0 charset-normalizer==3.4.3
      click==8.2.1 colorama==0.4.6 comm==0.2.3 contourpy==1.3.2 contourpy==1.3.3 cycler==0.12.1 debugpy==1.8.19 decorator==5.2.1
      exceptiongroup==1.3.0 executing==2.2.1 filelock==3.19.1 fonttools==4.61.1 fsspec==2025.3.0 gitdb==4.0.12 gitpython==3.1.45
      hf-xet==1.1.9 huggingface-hub==0.34.4 idna==3.10 iniconfig==2.1.0 ipykernel==7.1.0 ipython==8.37.0 ipython==9.8.0
      ipython-pygments-lexers==1.1.1 jedi==0.19.2 jinja2==3.1.6 jupyter-client==8.7.0 jupyter-core==5.9.1 kernels==0.11.7
      kiwisolver==1.4.9 markupsafe==3.0.2 matplotlib==3.10.8 matplotlib-inline==0.2.1 mpmath==1.3.0 nest-asyncio==1.6.0
      networkx==3.4.2 networkx==3.5 numpy==1.26.4 nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
      nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83 nvidia-cufile-cu12==1.13.1.3
      nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90 nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1
      nvidia-nccl-cu12==2.27.5 nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.3.20 nvidia-nvtx-cu12==12.8.90 packaging==25.0
      parso==0.8.5 pexpect==4.9.0 pillow==12.1.0 platformdirs==4.4.0 pluggy==1.6.0 prompt-toolkit==3.0.52 protobuf==6.32.0
      psutil==7.1.0 ptyprocess==0.7.0 pure-eval==0.2.3 pyarrow==21.0.0 pycparser==2.23 pydantic==2.11.7 pydantic-core==2.33.2
      pygments==2.19.2 pyparsing==3.3.1 pytest==8.4.2 python-dateutil==2.9.0.post0 python-dotenv==1.2.1 pyyaml==6.0.2
      pyzmq==27.1.0 regex==2025.9.1 requests==2.32.5 rustbpe==0.1.0 sentry-sdk==2.35.2 setuptools==80.9.0 six==1.17.0
      smmap==5.0.2 stack-data==0.6.3 sympy==1.14.0 tiktoken==0.11.0 tomli==2.2.1 torch==2.9.1 tornado==6.5.4 tqdm==4.67.1
      traitlets==5.14.3 triton==3.5.1 typing-extensions==4.15.0 typing-inspection==0.4.1 urllib3==2.5.0 wandb==0.21.3
      wcwidth==0.2.14
