name: thu-ml/tianshou
commit: f2402056b03a
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
- numba
- summary_writer
- +h5py
- +sensai.util.logging
- +deepdiff
own_modules:
- tianshou
- tianshou.algorithm.modelfree.dqn
python: '3.11'
by_hand: -e .
worked_on: 2025-06-19 2025-06-21 2025-06-23 2025-07-03 2025-07-14 2025-08-01 2025-08-06 2025-09-06 2025-10-13 2025-10-14
  2025-10-16 2025-10-17 2025-10-20 2025-10-21 2025-10-22 2025-10-23 2025-10-24 2025-10-25 2025-10-26 2025-10-27 2025-10-29
  2025-11-13 2025-11-17 2025-11-18 2025-11-30 2025-12-01 2026-02-11 2026-03-29 2026-04-02 2026-04-03
last_changed: '2026-04-03'
package: tianshou
imports: cloudpickle cv2 deepdiff gymnasium.spaces.discrete h5py joblib matplotlib.figure matplotlib.pyplot numba numpy.typing
  overrides packaging pandas rliable scipy.stats sensai.util.git sensai.util.hash sensai.util.helper sensai.util.logging
  sensai.util.pickle sensai.util.string tensorboard.backend.event_processing torch.distributions torch.nn.functional torch.nn.modules.module
  torch.optim.lr_scheduler torch.utils.tensorboard tqdm
readme: pip install tianshou
files:
  poetry.lock:
    changed: '2026-04-02'
    pins: absl-py==2.0.0 accessible-pygments==0.0.4 alabaster==0.7.13 ale-py==0.8.1 annotated-types==0.7.0 anyio==4.0.0
      apeye==1.4.1 apeye-core==1.1.4 appnope==0.1.3 arch==7.2.0 argon2-cffi==23.1.0 argon2-cffi-bindings==21.2.0 arrow==1.3.0
      asttokens==2.4.1 async-lru==2.0.4 attrs==23.1.0 autodocsumm==0.2.11 autopep8==2.0.4 autorom==0.4.2 autorom-accept-rom-license==0.6.1
      babel==2.13.1 beautifulsoup4==4.12.2 bleach==6.1.0 box2d-py==2.3.5 cachecontrol==0.13.1 cachetools==5.3.2 certifi==2024.7.4
      cffi==1.16.0 cfgv==3.4.0 charset-normalizer==3.3.2 click==8.1.7 cloudpickle==3.0.0 colorama==0.4.6 comm==0.2.0 contourpy==1.2.1
      coverage==7.3.2 cssutils==2.9.0 cycler==0.12.1 cython==3.0.8 debugpy==1.8.0 decorator==5.1.1 deepdiff==7.0.1 defusedxml==0.7.1
      dict2css==0.3.0.post1 distlib==0.3.7 dm-env==1.6 dm-tree==0.1.8 docstring-parser==0.15 docutils==0.20.1 domdf-python-tools==3.7.0
      envpool==0.8.4 executing==2.0.1 farama-notifications==0.0.4 fastjsonschema==2.19.0 filelock==3.13.1 fonttools==4.51.0
      fqdn==1.5.1 fsspec==2023.10.0 gitdb==4.0.11 gitpython==3.1.41 glfw==2.6.5 google-auth==2.23.4 google-auth-oauthlib==1.1.0
      greenlet==3.0.1 grpcio==1.59.3 gym==0.26.2 gym-notices==0.0.8 gymnasium==0.28.1 gymnasium-robotics==1.2.3 h11==0.14.0
      h5py==3.10.0 html5lib==1.1 httpcore==1.0.5 httpx==0.27.2 identify==2.5.32 idna==3.4 imageio==2.33.1 imagesize==1.4.1
      importlib-metadata==6.8.0 importlib-resources==6.1.1 iniconfig==2.0.0 ipykernel==6.26.0 ipython==8.17.2 ipywidgets==8.1.1
      isoduration==20.11.0 jax-jumpy==1.0.0 jedi==0.19.1 jinja2==3.1.4 joblib==1.4.0 json5==0.9.14 jsonargparse==4.27.0
      jsonpointer==2.4 jsonschema==4.20.0 jsonschema-specifications==2023.11.1 jupyter==1.0.0 jupyter-book==1.0.0 jupyter-cache==0.6.1
      jupyter-client==8.6.0 jupyter-console==6.6.3 jupyter-core==5.5.0 jupyter-events==0.9.0 jupyter-lsp==2.2.2 jupyter-server==2.11.2
      jupyter-server-terminals==0.4.4 jupyterlab==4.2.5 jupyterlab-pygments==0.2.2 jupyterlab-server==2.27.3 jupyterlab-widgets==3.0.9
      kiwisolver==1.4.5 latexcodec==2.0.1 linkify-it-py==2.0.2 llvmlite==0.43.0 markdown==3.5.1 markdown-it-py==3.0.0
      markupsafe==2.1.3 matplotlib==3.8.4 matplotlib-inline==0.1.6 mdit-py-plugins==0.4.0 mdurl==0.1.2 mistune==3.0.2
      mpmath==1.3.0 msgpack==1.0.7 mujoco==2.3.7 mypy==1.7.0 mypy-extensions==1.0.0 myst-nb==1.0.0 myst-parser==2.0.0
      natsort==8.4.0 nbclient==0.7.4 nbconvert==7.11.0 nbformat==5.9.2 nbqa==1.7.1 nbstripout==0.6.1 nest-asyncio==1.5.8
      networkx==3.2.1 nodeenv==1.8.0 notebook==7.2.2 notebook-shim==0.2.3 numba==0.60.0 numpy==1.24.4 nvidia-cublas-cu12==12.1.3.1
      nvidia-cuda-cupti-cu12==12.1.105 nvidia-cuda-nvrtc-cu12==12.1.105 nvidia-cuda-runtime-cu12==12.1.105 nvidia-cudnn-cu12==8.9.2.26
      nvidia-cufft-cu12==11.0.2.54 nvidia-curand-cu12==10.3.2.106 nvidia-cusolver-cu12==11.4.5.107 nvidia-cusparse-cu12==12.1.0.106
      nvidia-nccl-cu12==2.18.1 nvidia-nvjitlink-cu12==12.3.101 nvidia-nvtx-cu12==12.1.105 oauthlib==3.2.2 opencv-python==4.8.1.78
      optree==0.10.0 ordered-set==4.1.0 overrides==7.4.0 packaging==23.2 pandas==2.1.0 pandocfilters==1.5.0 parso==0.8.3
      pastel==0.2.1 patsy==0.5.6 pettingzoo==1.24.2 pexpect==4.8.0 pillow==10.2.0 platformdirs==2.6.2 platformdirs==3.11.0
      pluggy==1.3.0 poethepoet==0.20.0 pre-commit==3.5.0 prometheus-client==0.18.0 prompt-toolkit==3.0.41 protobuf==3.20.3
      psutil==5.9.6 ptyprocess==0.7.0 pure-eval==0.2.2 pyasn1==0.5.0 pyasn1-modules==0.3.0 pybtex==0.24.0 pybtex-docutils==1.0.3
      pybullet==3.2.5 pycodestyle==2.11.1 pycparser==2.21 pydantic==2.9.2 pydantic-core==2.23.4 pydata-sphinx-theme==0.14.3
      pyenchant==3.2.2 pygame==2.5.2 pygments==2.17.1 pymunk==6.6.0 pyopengl==3.1.7 pyparsing==3.1.2 pytest==7.4.3 pytest-cov==4.1.0
      python-dateutil==2.8.2 python-json-logger==2.0.7 pytz==2024.1 pywin32==306 pywinpty==2.0.12 pyyaml==6.0.1 pyzmq==25.1.1
      qtconsole==5.5.1 qtpy==2.4.1 ray==2.50.1 referencing==0.31.0 requests==2.32.0 requests-oauthlib==1.3.1 rfc3339-validator==0.1.4
      rfc3986-validator==0.1.1 rliable==1.2.0 rpds-py==0.13.0 rsa==4.9 ruamel-yaml==0.18.5 ruamel-yaml-clib==0.2.8 ruff==0.14.1
      scipy==1.11.4 seaborn==0.13.2 send2trash==1.8.2 sensai-utils==1.6.0 sentry-sdk==2.8.0 setuptools==68.2.2 shimmy==0.2.1
      six==1.16.0 smmap==5.0.1 sniffio==1.3.0 snowballstemmer==2.2.0 soupsieve==2.5 sphinx==7.2.6 sphinx-autodoc-typehints==1.19.1
      sphinx-book-theme==1.1.0 sphinx-comments==0.0.3 sphinx-copybutton==0.5.2 sphinx-design==0.5.0 sphinx-external-toc==1.0.1
      sphinx-jinja2-compat==0.2.0.post1 sphinx-jupyterbook-latex==1.0.0 sphinx-multitoc-numbering==0.1.3 sphinx-prompt==1.5.0
      sphinx-tabs==3.4.5 sphinx-thebe==0.3.1 sphinx-togglebutton==0.3.2 sphinx-toolbox==3.5.0 sphinxcontrib-applehelp==1.0.7
      sphinxcontrib-bibtex==2.5.0 sphinxcontrib-devhelp==1.0.5 sphinxcontrib-htmlhelp==2.0.4 sphinxcontrib-jsmath==1.0.1
      sphinxcontrib-mermaid==1.0.0 sphinxcontrib-qthelp==1.0.6 sphinxcontrib-serializinghtml==1.1.9 sphinxcontrib-spelling==8.0.0
      sqlalchemy==2.0.23 stack-data==0.6.3 statsmodels==0.14.0 swig==4.2.0 sympy==1.12 tabulate==0.9.0 tensorboard==2.15.1
      tensorboard-data-server==0.7.2 terminado==0.18.0 tinycss2==1.2.1 tokenize-rt==5.2.0 tomli==2.0.1 torch==2.1.1 tornado==6.4.2
      tqdm==4.66.3 traitlets==5.13.0 triton==2.1.0 types-protobuf==4.24.0.4 types-python-dateutil==2.8.19.14 types-requests==2.31.0.20240311
      types-tabulate==0.9.0.20240106 typing-extensions==4.15.0 tzdata==2024.1 uc-micro-py==1.0.2 uri-template==1.3.0 urllib3==2.2.2
      virtualenv==20.16.3 virtualenv==20.24.6 vizdoom==1.2.2 wandb==0.22.2 wcwidth==0.2.10 webcolors==1.13 webencodings==0.5.1
      websocket-client==1.6.4 werkzeug==3.0.6 wheel==0.41.3 widgetsnbextension==4.0.9 zipp==3.19.1
  pyproject.toml:
    changed: '2026-04-02'
    text: |
      [build-system]
      requires = ["poetry-core>=1.0.0"]
      build-backend = "poetry.core.masonry.api"
      [tool.poetry]
      name = "tianshou"
      dependencies = {"python" = "^3.11", "deepdiff" = "^7.0.1", "gymnasium" = ">=0.28.0", "h5py" = "^3.9.0", "matplotlib" = ">=3.0.0", "numba" = ">=0.60.0", "numpy" = ">=1.24.4", "overrides" = "^7.4.0", "packaging" = "*", "pandas" = ">=2.0.0,<3", "pettingzoo" = "^1.22", "sensai-utils" = ">=1.6.0", "tensorboard" = "^2.5.0", "torch" = "^2.0.0, !=2.0.1, !=2.1.0", "tqdm" = "*", "virtualenv" = [{"version" = "^20.4.3,!=20.4.5,!=20.4.6"}, {"version" = "<20.16.4", "markers" = "sys_platform == 'win32'"}], "ale-py" = {"version" = "~=0.8.1", "optional" = true}, "arch" = {"version" = ">=5.4.0", "optional" = true}, "autorom" = {"version" = "~=0.4.2", "extras" = ["accept-rom-license"], "optional" = true}, "box2d_py" = {"version" = "2.3.5", "optional" = true}, "cython" = {"version" = ">=0.27.2", "optional" = true}, "docstring-parser" = {"version" = "^0.15", "optional" = true}, "envpool" = {"version" = "^0.8.2", "optional" = true, "markers" = "sys_platform != 'darwin'"}, "gymnasium-robotics" = {"version" = "*", "optional" = true}, "imageio" = {"version" = ">=2.14.1", "optional" = true}, "joblib" = {"version" = "*", "optional" = true}, "jsonargparse" = {"version" = "^4.24.1", "optional" = true}, "mujoco" = {"version" = ">=2.1.5, <3", "optional" = true}, "opencv_python" = {"version" = "*", "optional" = true}, "pybullet" = {"version" = "*", "optional" = true}, "pygame" = {"version" = ">=2.1.3", "optional" = true}, "rliable" = {"optional" = true, "version" = "1.2.0"}, "scipy" = {"version" = "*", "optional" = true}, "shimmy" = {"version" = ">=0.1.0,<1.0", "optional" = true}, "swig" = {"version" = "4.*", "optional" = true}, "vizdoom" = {"version" = "*", "optional" = true}}
      group = {"dev" = {"optional" = true, "dependencies" = {"docutils" = "0.20.1", "jinja2" = "*", "jupyter" = "^1.0.0", "jupyter-book" = "^1.0.0", "mypy" = "^1.4.1", "nbqa" = "^1.7.1", "nbstripout" = "^0.6.1", "networkx" = "*", "poethepoet" = "^0.20.0", "pre-commit" = "^3.3.3", "pygame" = "^2.1.0", "pymunk" = "^6.2.1", "pytest" = "*", "pytest-cov" = "*", "ray" = {"version" = ">=2.10, <3", "markers" = "sys_platform != 'win32'"}, "ruff" = "0.14.1", "scipy" = "*", "sphinx" = "^7", "sphinx-book-theme" = "^1.0.1", "sphinx-comments" = "^0.0.3", "sphinx-copybutton" = "^0.5.2", "sphinx-jupyterbook-latex" = "^1.0.0", "sphinx-togglebutton" = "^0.3.2", "sphinx-toolbox" = "^3.5.0", "sphinxcontrib-bibtex" = "*", "sphinxcontrib-spelling" = "^8.0.0", "sphinxcontrib-mermaid" = "^1.0.0", "types-requests" = "^2.31.0.20240311", "types-tabulate" = "^0.9.0.20240106", "typing-extensions" = ">=4.10", "wandb" = ">=0.16.0"}}}
      extras = {"argparse" = ["docstring-parser", "jsonargparse"], "atari" = ["ale-py", "autorom", "opencv-python", "shimmy"], "box2d" = ["box2d-py", "pygame", "swig"], "classic_control" = ["pygame"], "mujoco" = ["mujoco", "imageio"], "pybullet" = ["pybullet"], "envpool" = ["envpool"], "robotics" = ["gymnasium-robotics"], "vizdoom" = ["vizdoom"], "eval" = ["rliable", "arch", "joblib", "scipy", "jsonargparse", "docstring-parser"]}
      version = "1.0.0"
      description = ""
      authors = []
    earlier:
      '2025-07-03': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "tianshou"
        dependencies = {"python" = "^3.11", "deepdiff" = "^7.0.1", "gymnasium" = "^0.28.0", "h5py" = "^3.9.0", "matplotlib" = ">=3.0.0", "numba" = ">=0.60.0", "numpy" = "^1", "overrides" = "^7.4.0", "packaging" = "*", "pandas" = ">=2.0.0", "pettingzoo" = "^1.22", "sensai-utils" = "^1.4.0", "tensorboard" = "^2.5.0", "torch" = "^2.0.0, !=2.0.1, !=2.1.0", "tqdm" = "*", "virtualenv" = [{"version" = "^20.4.3,!=20.4.5,!=20.4.6"}, {"version" = "<20.16.4", "markers" = "sys_platform == 'win32'"}], "ale-py" = {"version" = "~=0.8.1", "optional" = true}, "autorom" = {"version" = "~=0.4.2", "extras" = ["accept-rom-license"], "optional" = true}, "box2d_py" = {"version" = "2.3.5", "optional" = true}, "cython" = {"version" = ">=0.27.2", "optional" = true}, "docstring-parser" = {"version" = "^0.15", "optional" = true}, "envpool" = {"version" = "^0.8.2", "optional" = true, "markers" = "sys_platform != 'darwin'"}, "gymnasium-robotics" = {"version" = "*", "optional" = true}, "imageio" = {"version" = ">=2.14.1", "optional" = true}, "joblib" = {"version" = "*", "optional" = true}, "jsonargparse" = {"version" = "^4.24.1", "optional" = true}, "mujoco" = {"version" = ">=2.1.5, <3", "optional" = true}, "opencv_python" = {"version" = "*", "optional" = true}, "pybullet" = {"version" = "*", "optional" = true}, "pygame" = {"version" = ">=2.1.3", "optional" = true}, "rliable" = {"optional" = true, "version" = "1.2.0"}, "scipy" = {"version" = "*", "optional" = true}, "shimmy" = {"version" = ">=0.1.0,<1.0", "optional" = true}, "swig" = {"version" = "4.*", "optional" = true}, "vizdoom" = {"version" = "*", "optional" = true}}
        group = {"dev" = {"optional" = true, "dependencies" = {"black" = {"version" = ">=23.7,<25.0", "extras" = ["jupyter"]}, "docutils" = "0.20.1", "jinja2" = "*", "jupyter" = "^1.0.0", "jupyter-book" = "^1.0.0", "mypy" = "^1.4.1", "nbqa" = "^1.7.1", "nbstripout" = "^0.6.1", "networkx" = "*", "poethepoet" = "^0.20.0", "pre-commit" = "^3.3.3", "pygame" = "^2.1.0", "pymunk" = "^6.2.1", "pytest" = "*", "pytest-cov" = "*", "ray" = {"version" = "^2", "markers" = "sys_platform != 'win32'"}, "ruff" = "^0.0.285", "scipy" = "*", "sphinx" = "^7", "sphinx-book-theme" = "^1.0.1", "sphinx-comments" = "^0.0.3", "sphinx-copybutton" = "^0.5.2", "sphinx-jupyterbook-latex" = "^1.0.0", "sphinx-togglebutton" = "^0.3.2", "sphinx-toolbox" = "^3.5.0", "sphinxcontrib-bibtex" = "*", "sphinxcontrib-spelling" = "^8.0.0", "types-requests" = "^2.31.0.20240311", "types-tabulate" = "^0.9.0.20240106", "wandb" = "^0.12.0"}}}
        extras = {"argparse" = ["docstring-parser", "jsonargparse"], "atari" = ["ale-py", "autorom", "opencv-python", "shimmy"], "box2d" = ["box2d-py", "pygame", "swig"], "classic_control" = ["pygame"], "mujoco" = ["mujoco", "imageio"], "pybullet" = ["pybullet"], "envpool" = ["envpool"], "robotics" = ["gymnasium-robotics"], "vizdoom" = ["vizdoom"], "eval" = ["rliable", "joblib", "scipy", "jsonargparse", "docstring-parser"]}
        version = "1.0.0"
        description = ""
        authors = []
      '2025-12-01': |
        [build-system]
        requires = ["poetry-core>=1.0.0"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "tianshou"
        dependencies = {"python" = "^3.11", "deepdiff" = "^7.0.1", "gymnasium" = ">=0.28.0", "h5py" = "^3.9.0", "matplotlib" = ">=3.0.0", "numba" = ">=0.60.0", "numpy" = ">=1.24.4", "overrides" = "^7.4.0", "packaging" = "*", "pandas" = ">=2.0.0", "pettingzoo" = "^1.22", "sensai-utils" = ">=1.6.0", "tensorboard" = "^2.5.0", "torch" = "^2.0.0, !=2.0.1, !=2.1.0", "tqdm" = "*", "virtualenv" = [{"version" = "^20.4.3,!=20.4.5,!=20.4.6"}, {"version" = "<20.16.4", "markers" = "sys_platform == 'win32'"}], "ale-py" = {"version" = "~=0.8.1", "optional" = true}, "arch" = {"version" = ">=5.4.0", "optional" = true}, "autorom" = {"version" = "~=0.4.2", "extras" = ["accept-rom-license"], "optional" = true}, "box2d_py" = {"version" = "2.3.5", "optional" = true}, "cython" = {"version" = ">=0.27.2", "optional" = true}, "docstring-parser" = {"version" = "^0.15", "optional" = true}, "envpool" = {"version" = "^0.8.2", "optional" = true, "markers" = "sys_platform != 'darwin'"}, "gymnasium-robotics" = {"version" = "*", "optional" = true}, "imageio" = {"version" = ">=2.14.1", "optional" = true}, "joblib" = {"version" = "*", "optional" = true}, "jsonargparse" = {"version" = "^4.24.1", "optional" = true}, "mujoco" = {"version" = ">=2.1.5, <3", "optional" = true}, "opencv_python" = {"version" = "*", "optional" = true}, "pybullet" = {"version" = "*", "optional" = true}, "pygame" = {"version" = ">=2.1.3", "optional" = true}, "rliable" = {"optional" = true, "version" = "1.2.0"}, "scipy" = {"version" = "*", "optional" = true}, "shimmy" = {"version" = ">=0.1.0,<1.0", "optional" = true}, "swig" = {"version" = "4.*", "optional" = true}, "vizdoom" = {"version" = "*", "optional" = true}}
        group = {"dev" = {"optional" = true, "dependencies" = {"docutils" = "0.20.1", "jinja2" = "*", "jupyter" = "^1.0.0", "jupyter-book" = "^1.0.0", "mypy" = "^1.4.1", "nbqa" = "^1.7.1", "nbstripout" = "^0.6.1", "networkx" = "*", "poethepoet" = "^0.20.0", "pre-commit" = "^3.3.3", "pygame" = "^2.1.0", "pymunk" = "^6.2.1", "pytest" = "*", "pytest-cov" = "*", "ray" = {"version" = ">=2.10, <3", "markers" = "sys_platform != 'win32'"}, "ruff" = "0.14.1", "scipy" = "*", "sphinx" = "^7", "sphinx-book-theme" = "^1.0.1", "sphinx-comments" = "^0.0.3", "sphinx-copybutton" = "^0.5.2", "sphinx-jupyterbook-latex" = "^1.0.0", "sphinx-togglebutton" = "^0.3.2", "sphinx-toolbox" = "^3.5.0", "sphinxcontrib-bibtex" = "*", "sphinxcontrib-spelling" = "^8.0.0", "sphinxcontrib-mermaid" = "^1.0.0", "types-requests" = "^2.31.0.20240311", "types-tabulate" = "^0.9.0.20240106", "typing-extensions" = ">=4.10", "wandb" = ">=0.16.0"}}}
        extras = {"argparse" = ["docstring-parser", "jsonargparse"], "atari" = ["ale-py", "autorom", "opencv-python", "shimmy"], "box2d" = ["box2d-py", "pygame", "swig"], "classic_control" = ["pygame"], "mujoco" = ["mujoco", "imageio"], "pybullet" = ["pybullet"], "envpool" = ["envpool"], "robotics" = ["gymnasium-robotics"], "vizdoom" = ["vizdoom"], "eval" = ["rliable", "arch", "joblib", "scipy", "jsonargparse", "docstring-parser"]}
        version = "1.0.0"
        description = ""
        authors = []
