name: karpathy/autoresearch
commit: 228791fb499a
field: language
group: held-out
framework: torch
calls:
- torch_step
- tiktoken
- +kernels:get_kernel
- +pyarrow.parquet
own_modules:
- prepare
python: '3.10'
by_hand: -r pyproject.toml
left_out:
- download.pytorch.org/whl/cu128
worked_on: 2026-03-06 2026-03-07 2026-03-09 2026-03-11 2026-03-19
last_changed: '2026-03-21'
package: autoresearch
imports: kernels pyarrow.parquet requests rustbpe tiktoken torch.nn.functional
files:
  .python-version:
    changed: '2026-03-06'
    text: |
      3.10
  pyproject.toml:
    changed: '2026-03-06'
    text: |
      [project]
      name = "autoresearch"
      requires-python = ">=3.10"
      dependencies = ["kernels>=0.11.7", "matplotlib>=3.10.8", "numpy>=2.2.6", "pandas>=2.3.3", "pyarrow>=21.0.0", "requests>=2.32.0", "rustbpe>=0.1.0", "tiktoken>=0.11.0", "torch==2.9.1"]
      version = "1.0.0"
  uv.lock:
    changed: '2026-03-06'
    pins: annotated-doc==0.0.4 anyio==4.12.1 certifi==2026.2.25 charset-normalizer==3.4.4 click==8.3.1 colorama==0.4.6
      contourpy==1.3.2 contourpy==1.3.3 cycler==0.12.1 exceptiongroup==1.3.1 filelock==3.24.3 fonttools==4.61.1 fsspec==2026.2.0
      h11==0.16.0 hf-xet==1.3.1 httpcore==1.0.9 httpx==0.28.1 huggingface-hub==1.5.0 idna==3.11 jinja2==3.1.6 kernels==0.12.1
      kiwisolver==1.4.9 markdown-it-py==4.0.0 markupsafe==3.0.3 matplotlib==3.10.8 mdurl==0.1.2 mpmath==1.3.0 networkx==3.4.2
      networkx==3.6.1 numpy==2.2.6 numpy==2.4.2 nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90 nvidia-cuda-nvrtc-cu12==12.8.93
      nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21 nvidia-cufft-cu12==11.3.3.83 nvidia-cufile-cu12==1.13.1.3
      nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90 nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1
      nvidia-nccl-cu12==2.27.5 nvidia-nvjitlink-cu12==12.8.93 nvidia-nvshmem-cu12==3.3.20 nvidia-nvtx-cu12==12.8.90 packaging==26.0
      pandas==2.3.3 pandas==3.0.1 pillow==12.1.1 pyarrow==23.0.1 pygments==2.19.2 pyparsing==3.3.2 python-dateutil==2.9.0.post0
      pytz==2026.1.post1 pyyaml==6.0.3 regex==2026.2.19 requests==2.32.5 rich==14.3.3 rustbpe==0.1.0 setuptools==82.0.0
      shellingham==1.5.4 six==1.17.0 sympy==1.14.0 tiktoken==0.12.0 tomli==2.4.0 torch==2.9.1 tqdm==4.67.3 triton==3.5.1
      typer==0.24.1 typing-extensions==4.15.0 tzdata==2025.3 urllib3==2.6.3
