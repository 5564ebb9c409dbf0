name: google-deepmind/mujoco_playground
commit: d5e6b4753132
field: robotics
group: tuning
framework: jax
calls:
- mjx
- flax
- +brax.training.agents.ppo.train
- +ml_collections:config_dict
own_modules:
- mujoco_playground
- learning.train_jax_ppo
python: '3.12'
by_hand: -e '.[cuda]'
worked_on: 2025-09-16 2025-09-20 2025-10-03 2025-11-13 2025-11-14 2025-11-24 2025-11-25 2026-01-08 2026-01-09 2026-02-12
  2026-02-22 2026-02-27 2026-03-03 2026-03-04 2026-03-06 2026-03-07 2026-03-09 2026-03-10 2026-03-13 2026-03-15 2026-03-16
  2026-03-17 2026-03-30 2026-05-27 2026-07-09 2026-07-16 2026-07-22 2026-07-31 2026-08-05 2026-08-06
last_changed: '2026-08-06'
package: playground
imports: IPython.display absl.testing brax.envs.wrappers brax.training.agents.ppo etils flax hid jax.numpy lxml matplotlib.pyplot
  matplotlib.ticker mediapy ml_collections mujoco.mjx._src mujoco.viewer numpy onnxruntime pandas rsl_rl.runners seaborn
  torch tqdm warp
readme: |-
  uv venv --python 3.12
  pip install playground
  pip install rscope
files:
  pyproject.toml:
    changed: '2026-07-31'
    text: |
      [project]
      name = "playground"
      requires-python = ">=3.11"
      dependencies = ["absl-py", "brax>=0.14.2", "etils", "flax", "jax", "lxml", "mediapy", "ml_collections", "mujoco-mjx>=3.6.0", "mujoco>=3.6.0", "warp-lang>=1.15.0", "orbax-checkpoint>=0.11.22", "tqdm"]
      optional-dependencies = {"cuda" = ["jax[cuda12]"], "test" = ["absl-py", "dm_control", "pytest", "pytest-xdist"], "notebooks" = ["matplotlib", "jupyter"], "dev" = ["playground[test]", "mypy", "pyink", "pytype", "ruff", "pre-commit", "pylint", "pytest-xdist"], "learning" = ["rsl-rl-lib>=3.0.0", "wandb"], "all" = ["playground[dev]", "playground[cuda]", "playground[notebooks]", "playground[learning]"]}
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
    earlier:
      '2026-03-16': |
        [project]
        name = "playground"
        requires-python = ">=3.11"
        dependencies = ["absl-py", "brax>=0.14.2", "etils", "flax", "jax", "lxml", "mediapy", "ml_collections", "mujoco-mjx>=3.6.0", "mujoco>=3.6.0", "warp-lang>=1.11", "orbax-checkpoint>=0.11.22", "tqdm"]
        optional-dependencies = {"cuda" = ["jax[cuda12]"], "test" = ["absl-py", "dm_control", "pytest", "pytest-xdist"], "notebooks" = ["matplotlib", "jupyter"], "dev" = ["playground[test]", "mypy", "pyink", "pytype", "ruff", "pre-commit", "pylint", "pytest-xdist"], "learning" = ["rsl-rl-lib>=3.0.0", "wandb"], "all" = ["playground[dev]", "playground[cuda]", "playground[notebooks]", "playground[learning]"]}
        version = "1.0.0"
        [build-system]
        requires = ["hatchling"]
        build-backend = "hatchling.build"
  uv.lock:
    changed: '2026-03-16'
    pins: absl-py==2.3.1 aiofiles==25.1.0 annotated-types==0.7.0 anyio==4.12.1 appnope==0.1.4 argon2-cffi==25.1.0 argon2-cffi-bindings==25.1.0
      arrow==1.4.0 astroid==4.0.3 asttokens==3.0.1 async-lru==2.0.5 attrs==25.4.0 babel==2.17.0 beautifulsoup4==4.14.3
      black==26.3.1 bleach==6.3.0 blinker==1.9.0 brax==0.14.2 certifi==2026.1.4 cffi==2.0.0 cfgv==3.5.0 charset-normalizer==3.4.4
      chex==0.1.90 click==8.3.1 cloudpickle==3.1.2 colorama==0.4.6 comm==0.2.3 contourpy==1.3.3 cycler==0.12.1 debugpy==1.8.19
      decorator==5.2.1 defusedxml==0.7.1 dill==0.4.0 distlib==0.4.0 dm-control==1.0.34 dm-env==1.6 dm-tree==0.1.9 etils==1.13.0
      execnet==2.1.2 executing==2.2.1 fastjsonschema==2.21.2 filelock==3.20.3 flask==3.1.2 flask-cors==6.0.2 flax==0.11.2
      fonttools==4.61.1 fqdn==1.5.1 fsspec==2025.12.0 gitdb==4.0.12 gitpython==3.1.46 glfw==2.10.0 h11==0.16.0 httpcore==1.0.9
      httpx==0.28.1 humanize==4.15.0 identify==2.6.15 idna==3.11 immutabledict==4.2.2 importlab==0.8.1 importlib-metadata==8.7.1
      importlib-resources==6.5.2 iniconfig==2.3.0 ipykernel==7.1.0 ipython==9.9.0 ipython-pygments-lexers==1.1.1 ipywidgets==8.1.8
      isoduration==20.11.0 isort==7.0.0 itsdangerous==2.2.0 jax==0.6.2 jax-cuda12-pjrt==0.6.2 jax-cuda12-plugin==0.6.2
      jaxlib==0.6.2 jaxopt==0.8.5 jedi==0.19.2 jinja2==3.1.6 json5==0.13.0 jsonpointer==3.0.0 jsonschema==4.26.0 jsonschema-specifications==2025.9.1
      jupyter==1.1.1 jupyter-client==8.7.0 jupyter-console==6.6.3 jupyter-core==5.9.1 jupyter-events==0.12.0 jupyter-lsp==2.3.0
      jupyter-server==2.17.0 jupyter-server-terminals==0.5.3 jupyterlab==4.5.1 jupyterlab-pygments==0.3.0 jupyterlab-server==2.28.0
      jupyterlab-widgets==3.0.16 kiwisolver==1.4.9 labmaze==1.0.6 lark==1.3.1 libcst==1.8.6 librt==0.7.7 lxml==6.0.2 markdown-it-py==4.0.0
      markupsafe==3.0.3 matplotlib==3.10.8 matplotlib-inline==0.2.1 mccabe==0.7.0 mdurl==0.1.2 mediapy==1.2.5 mistune==3.2.0
      ml-collections==1.1.0 ml-dtypes==0.5.4 mpmath==1.3.0 msgpack==1.1.2 msgspec==0.20.0 mujoco==3.6.0 mujoco-mjx==3.6.0
      mypy==1.19.1 mypy-extensions==1.1.0 nbclient==0.10.4 nbconvert==7.16.6 nbformat==5.10.4 nest-asyncio==1.6.0 networkx==3.6.1
      ninja==1.13.0 nodeenv==1.10.0 notebook==7.5.1 notebook-shim==0.2.4 numpy==2.4.0 nvidia-cublas-cu12==12.8.4.1 nvidia-cuda-cupti-cu12==12.8.90
      nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-nvrtc-cu12==12.8.93 nvidia-cuda-runtime-cu12==12.8.90 nvidia-cudnn-cu12==9.10.2.21
      nvidia-cufft-cu12==11.3.3.83 nvidia-cufile-cu12==1.13.1.3 nvidia-curand-cu12==10.3.9.90 nvidia-cusolver-cu12==11.7.3.90
      nvidia-cusparse-cu12==12.5.8.93 nvidia-cusparselt-cu12==0.7.1 nvidia-nccl-cu12==2.27.5 nvidia-nvjitlink-cu12==12.8.93
      nvidia-nvshmem-cu12==3.3.20 nvidia-nvtx-cu12==12.8.90 onnx==1.20.0 onnx-ir==0.1.14 onnxscript==0.5.7 opt-einsum==3.4.0
      optax==0.2.6 orbax-checkpoint==0.11.31 orjson==3.11.5 overrides==7.7.0 packaging==25.0 pandocfilters==1.5.1 parso==0.8.5
      pathspec==1.0.1 pexpect==4.9.0 pillow==12.1.0 platformdirs==4.5.1 pluggy==1.6.0 pre-commit==4.5.1 prometheus-client==0.23.1
      prompt-toolkit==3.0.52 protobuf==6.33.2 psutil==7.2.1 ptyprocess==0.7.0 pure-eval==0.2.3 pycnite==2024.7.31 pycparser==2.23
      pydantic==2.12.5 pydantic-core==2.41.5 pydot==4.0.1 pygments==2.19.2 pyink==23.5.0 pylint==4.0.4 pyopengl==3.1.10
      pyparsing==3.3.1 pytest==9.0.2 pytest-xdist==3.8.0 python-dateutil==2.9.0.post0 python-json-logger==4.0.0 pytokens==0.4.1
      pytype==2024.10.11 pyvers==0.1.0 pywinpty==3.0.2 pyyaml==6.0.3 pyyaml-ft==8.0.0 pyzmq==27.1.0 referencing==0.37.0
      requests==2.32.5 rfc3339-validator==0.1.4 rfc3986-validator==0.1.1 rfc3987-syntax==1.1.0 rich==14.2.0 rpds-py==0.30.0
      rsl-rl-lib==3.2.0 ruff==0.14.10 scipy==1.16.3 send2trash==2.0.0 sentry-sdk==2.48.0 setuptools==80.9.0 simplejson==3.20.2
      six==1.17.0 smmap==5.0.2 soupsieve==2.8.1 stack-data==0.6.3 sympy==1.14.0 tabulate==0.9.0 tensorboardx==2.6.4 tensordict==0.10.0
      tensorstore==0.1.80 terminado==0.18.1 tinycss2==1.4.0 toml==0.10.2 tomlkit==0.13.3 toolz==1.1.0 torch==2.9.1 torchvision==0.24.1
      tornado==6.5.4 tqdm==4.67.1 traitlets==5.14.3 treescope==0.1.10 trimesh==4.10.1 triton==3.5.1 typing-extensions==4.15.0
      typing-inspection==0.4.2 tzdata==2025.3 uri-template==1.3.0 urllib3==2.6.3 virtualenv==20.36.0 wandb==0.23.1 warp-lang==1.11.0
      wcwidth==0.2.14 webcolors==25.10.0 webencodings==0.5.1 websocket-client==1.9.0 werkzeug==3.1.5 widgetsnbextension==4.0.15
      wrapt==2.0.1 zipp==3.23.0
