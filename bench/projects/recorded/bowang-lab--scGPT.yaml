name: bowang-lab/scGPT
commit: cebd6fae655b
field: biology
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- single_cell
- dataset
- numba
- +IPython
- +seaborn
own_modules:
- scgpt
by_hand: -e .
worked_on: 2023-09-01 2023-09-03 2023-09-04 2023-09-05 2023-09-06 2023-09-11 2023-09-13 2023-09-14 2023-09-17 2023-09-19
  2023-10-21 2023-11-07 2023-11-08 2023-12-04 2023-12-11 2023-12-12 2023-12-13 2023-12-26 2024-01-01 2024-01-13 2024-01-15
  2024-02-02 2024-04-24 2024-05-27 2024-06-03 2025-03-30 2025-03-31 2025-09-17 2025-11-12 2026-04-27
last_changed: '2026-04-27'
package: scgpt
imports: IPython anndata cellxgene_census data_config datasets faiss h5py matplotlib.pyplot networkx numba numpy pandas
  scanpy.get scipy.sparse seaborn sklearn.metrics.pairwise sklearn.preprocessing torch.autograd torch.distributed torch.distributions
  torch.nn.functional torch.utils.data tqdm typing_extensions
readme: pip install wandb
files:
  poetry.lock:
    changed: '2023-12-12'
    pins: absl-py==0.15.0 aiohttp==3.8.1 aiosignal==1.2.0 anndata==0.8.0 anndata2ri==1.0.6 appnope==0.1.3 argon2-cffi==21.3.0
      argon2-cffi-bindings==21.2.0 astunparse==1.6.3 async-timeout==4.0.2 asynctest==0.13.0 atomicwrites==1.4.0 attrs==21.4.0
      backcall==0.2.0 backports.zoneinfo==0.2.1 beautifulsoup4==4.11.1 black==22.3.0 bleach==5.0.0 cached-property==1.5.2
      cachetools==4.2.4 cell-gears==0.0.1 certifi==2022.6.15 cffi==1.15.0 charset-normalizer==2.0.12 chex==0.1.3 click==8.1.3
      colorama==0.4.5 commonmark==0.9.1 cycler==0.11.0 datasets==2.3.2 dcor==0.5.3 debugpy==1.6.0 decorator==5.1.1 defusedxml==0.7.1
      deprecated==1.2.13 dill==0.3.5.1 dm-tree==0.1.7 docker-pycreds==0.4.0 docrep==0.3.2 dunamai==1.12.0 einops==0.6.0
      entrypoints==0.4 et-xmlfile==1.1.0 etils==0.9.0 fastjsonschema==2.15.3 filelock==3.7.1 flash-attn==1.0.1 flatbuffers==1.12
      flax==0.4.1 fonttools==4.33.3 frozenlist==1.3.0 fsspec==2022.8.2 future==0.18.2 gast==0.4.0 get-version==3.5.4 gitdb==4.0.9
      gitpython==3.1.27 google-auth==1.35.0 google-auth-oauthlib==0.4.6 google-pasta==0.2.0 grpcio==1.47.0 h5py==3.1.0
      huggingface-hub==0.8.1 idna==3.3 igraph==0.9.11 importlib-metadata==4.12.0 importlib-resources==5.8.0 ipykernel==6.15.0
      ipython==7.34.0 ipython-genutils==0.2.0 ipywidgets==7.7.1 jax==0.3.13 jaxlib==0.3.10 jedi==0.18.1 jinja2==3.1.2
      joblib==1.1.0 jsonschema==4.6.0 jupyter-client==7.3.4 jupyter-core==4.10.0 jupyterlab-pygments==0.2.2 jupyterlab-widgets==1.1.1
      keras==2.8.0 keras-preprocessing==1.1.2 kiwisolver==1.4.3 leidenalg==0.8.10 libclang==14.0.1 llvmlite==0.38.1 louvain==0.7.1
      markdown==3.3.7 markupsafe==2.1.1 matplotlib==3.5.2 matplotlib-inline==0.1.3 mistune==0.8.4 more-itertools==8.13.0
      msgpack==1.0.4 multidict==6.0.2 multipledispatch==0.6.0 multiprocess==0.70.13 mypy-extensions==0.4.3 natsort==8.1.0
      nbclient==0.6.4 nbconvert==6.5.0 nbformat==5.4.0 nest-asyncio==1.5.5 networkx==2.6.3 notebook==6.4.12 numba==0.55.2
      numpy==1.21.6 numpyro==0.9.2 nvidia-cublas-cu11==11.10.3.66 nvidia-cuda-nvrtc-cu11==11.7.99 nvidia-cuda-runtime-cu11==11.7.99
      nvidia-cudnn-cu11==8.5.0.96 oauthlib==3.2.0 openpyxl==3.0.10 opt-einsum==3.3.0 optax==0.1.2 orbax==0.1.0 packaging==21.3
      pandas==1.3.5 pandocfilters==1.5.0 parso==0.8.3 pathspec==0.9.0 pathtools==0.1.2 patsy==0.5.2 pexpect==4.8.0 pickleshare==0.7.5
      pillow==9.1.1 platformdirs==2.5.2 plotly==5.10.0 pluggy==0.13.1 prometheus-client==0.14.1 promise==2.3 prompt-toolkit==3.0.29
      protobuf==3.19.4 psutil==5.9.1 ptyprocess==0.7.0 py==1.11.0 pyarrow==8.0.0 pyasn1==0.4.8 pyasn1-modules==0.2.8 pycparser==2.21
      pydeprecate==0.3.1 pydot==1.4.2 pygments==2.12.0 pynndescent==0.5.7 pyparsing==3.0.9 pyro-api==0.1.2 pyro-ppl==1.8.0
      pyrsistent==0.18.1 pytest==5.4.3 python-dateutil==2.8.2 python-igraph==0.9.11 pytorch-lightning==1.5.10 pytz==2022.1
      pytz-deprecation-shim==0.1.0.post0 pywin32==304 pywinpty==2.0.5 pyyaml==6.0 pyzmq==23.2.0 requests==2.28.0 requests-oauthlib==1.3.1
      responses==0.18.0 rich==11.2.0 rpy2==3.4.2 rsa==4.8 scanpy==1.9.1 scib==1.0.3 scikit-learn==1.0.2 scikit-misc==0.1.4
      scipy==1.7.3 scvi-tools==0.16.4 seaborn==0.11.2 send2trash==1.8.0 sentry-sdk==1.9.5 session-info==1.0.0 setproctitle==1.3.2
      setuptools==59.5.0 setuptools-scm==7.0.2 shortuuid==1.0.9 six==1.15.0 smmap==5.0.0 soupsieve==2.3.2.post1 statsmodels==0.13.2
      stdlib-list==0.8.0 tenacity==8.1.0 tensorboard==2.8.0 tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1
      tensorflow==2.8.2 tensorflow-estimator==2.8.0 tensorflow-io-gcs-filesystem==0.26.0 tensorstore==0.1.28 termcolor==1.1.0
      terminado==0.15.0 texttable==1.6.4 threadpoolctl==3.1.0 tinycss2==1.1.1 tomli==2.0.1 toolz==0.11.2 torch==1.13.0
      torch-geometric==2.3.0 torchmetrics==0.9.1 torchtext==0.14.0 tornado==6.1 tqdm==4.64.0 traitlets==5.3.0 typed-ast==1.5.4
      typing-extensions==4.2.0 tzdata==2022.1 tzlocal==4.2 umap-learn==0.5.3 urllib3==1.26.12 wandb==0.12.21 wcwidth==0.2.5
      webencodings==0.5.1 werkzeug==2.1.2 wheel==0.37.1 widgetsnbextension==3.6.1 wrapt==1.12.1 xxhash==3.0.0 yarl==1.7.2
      zipp==3.8.0
  pyproject.toml:
    changed: '2026-04-27'
    text: |
      [project]
      name = "scGPT"
      requires-python = ">=3.7.12,<4"
      dependencies = ["pandas>=1.3.5", "pyarrow>=22.0.0", "scvi-tools>=0.16.0,<1.0", "scanpy>=1.9.1,<2.0.0", "torch>=1.13.0", "numba>=0.55.1", "scikit-misc>=0.1.4", "umap-learn>=0.5.3", "leidenalg>=0.8.10", "datasets>=2.20.0,<3", "typing-extensions>=4.2.0,<5.0.0", "scib>=1.0.3,<2.0.0", "cell-gears<0.0.3", "orbax<0.1.8"]
      optional-dependencies = {"fa2" = ["torch>=2.2.0", "flash-attn>=2.8.0", "einops>=0.6.0"], "dev" = ["pytest>=7.4,<9.0.0", "black>=24.0.0,<26.0.0", "tensorflow>=2.8.0,<3.0.0", "torch-geometric>=2.3.0,<3.0.0", "dcor>=0.5.3,<0.6.0", "wandb>=0.17.0,<1.0.0", "plotly>=5.20.0,<7.0.0"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0", "wheel"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2023-12-13': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "scGPT"
        dependencies = {"python" = ">=3.7.12,<3.11", "pandas" = ">=1.3.5", "scvi-tools" = ">=0.16.0,<1.0", "scanpy" = "^1.9.1", "torch" = ">=1.13.0,<2.2", "torchtext" = "*", "numba" = ">=0.55.1", "scikit-misc" = ">=0.1.4", "umap-learn" = ">=0.5.3", "leidenalg" = ">=0.8.10", "datasets" = "^2.3.0", "typing-extensions" = "^4.2.0", "scib" = "^1.0.3", "cell-gears" = "<0.0.3", "orbax" = "<0.1.8"}
        dev-dependencies = {"pytest" = "^5.2", "black" = "^22.3.0", "tensorflow" = "^2.8.0", "flash-attn" = "^1.0.1", "torch-geometric" = "^2.3.0", "dcor" = "~0.5.3", "wandb" = "^0.12.3", "plotly" = "^5.3.1"}
        version = "1.0.0"
        description = ""
        authors = []
      '2024-04-24': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "scGPT"
        dependencies = {"python" = ">=3.7.12,<3.11", "pandas" = ">=1.3.5", "scvi-tools" = ">=0.16.0,<1.0", "scanpy" = "^1.9.1", "torch" = ">=1.13.0", "torchtext" = "*", "numba" = ">=0.55.1", "scikit-misc" = ">=0.1.4", "umap-learn" = ">=0.5.3", "leidenalg" = ">=0.8.10", "datasets" = "^2.3.0", "typing-extensions" = "^4.2.0", "scib" = "^1.0.3", "cell-gears" = "<0.0.3", "orbax" = "<0.1.8"}
        dev-dependencies = {"pytest" = "^5.2", "black" = "^22.3.0", "tensorflow" = "^2.8.0", "flash-attn" = "^1.0.1", "torch-geometric" = "^2.3.0", "dcor" = "~0.5.3", "wandb" = "^0.12.3", "plotly" = "^5.3.1"}
        version = "1.0.0"
        description = ""
        authors = []
      '2025-03-31': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "scGPT"
        dependencies = {"python" = ">=3.7.12,<4", "pandas" = ">=1.3.5", "scvi-tools" = ">=0.16.0,<1.0", "scanpy" = "^1.9.1", "torch" = ">=1.13.0", "torchtext" = "*", "numba" = ">=0.55.1", "scikit-misc" = ">=0.1.4", "umap-learn" = ">=0.5.3", "leidenalg" = ">=0.8.10", "datasets" = "^2.3.0", "typing-extensions" = "^4.2.0", "scib" = "^1.0.3", "cell-gears" = "<0.0.3", "orbax" = "<0.1.8"}
        dev-dependencies = {"pytest" = "^5.2", "black" = "^22.3.0", "tensorflow" = "^2.8.0", "flash-attn" = "^1.0.1", "torch-geometric" = "^2.3.0", "dcor" = "~0.5.3", "wandb" = "^0.12.3", "plotly" = "^5.3.1"}
        version = "1.0.0"
        description = ""
        authors = []
