name: vwxyzjn/cleanrl
commit: c888c50b625f
field: reinforcement
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- gymnasium
- summary_writer
- +stable_baselines3.common.buffers:ReplayBuffer
- +tyro
own_modules:
- cleanrl.ppo
- cleanrl.dqn
python: '3.10'
by_hand: -e .
worked_on: 2023-01-16 2023-03-26 2023-03-29 2023-03-31 2023-05-03 2023-05-06 2023-05-13 2023-05-15 2023-06-09 2023-06-14
  2023-06-25 2023-06-27 2023-07-04 2023-09-14 2023-10-04 2023-10-10 2023-10-12 2023-10-15 2023-10-16 2023-11-28 2023-12-05
  2024-03-07 2024-06-10 2024-09-18 2024-11-14 2025-01-23 2025-02-19 2025-04-08 2025-07-04 2025-07-05
last_changed: '2025-07-05'
package: cleanrl
imports: boto3 cv2 docker einops envpool flax.linen.initializers flax.training.train_state gym.wrappers.normalize gymnasium
  huggingface_hub isaacgym isaacgymenvs jax.numpy matplotlib.pyplot memory_gym minigrid.wrappers moviepy.video.io.ImageSequenceClip
  numpy optax optuna pandas pom_env procgen pygame requests rich.pretty rich.progress seaborn stable_baselines3.common.atari_wrappers
  stable_baselines3.common.buffers stable_baselines3.common.preprocessing stable_baselines3.common.type_aliases stable_baselines3.common.vec_env
  supersuit tenacity tensorboard.backend.event_processing torch.distributed torch.distributions.categorical torch.distributions.normal
  torch.nn.functional torch.optim torch.utils.tensorboard tyro wandb
files:
  poetry.lock:
    changed: '2023-11-28'
    pins: absl-py==1.4.0 ale-py==0.8.1 alembic==1.10.4 appdirs==1.4.4 autorom==0.4.2 autorom-accept-rom-license==0.6.1
      awscli==1.31.0 bitmath==1.3.3.1 boto3==1.33.0 botocore==1.33.0 bottle==0.12.25 cached-property==1.5.2 cachetools==5.3.0
      certifi==2023.5.7 cffi==1.15.1 cfgv==3.3.1 chardet==4.0.0 charset-normalizer==3.1.0 chex==0.1.5 click==8.1.3 cloudpickle==2.2.1
      cmaes==0.10.0 colorama==0.4.4 colorlog==6.7.0 commonmark==0.9.1 cycler==0.11.0 dataclasses==0.6 decorator==4.4.2
      dill==0.3.6 distlib==0.3.6 dm-control==1.0.11 dm-env==1.6 dm-tree==0.1.8 docker-pycreds==0.4.0 docstring-parser==0.15
      docutils==0.16 enum-tools==0.9.0.post1 envpool==0.6.6 etils==0.9.0 exceptiongroup==1.1.1 expt==0.4.1 farama-notifications==0.0.4
      filelock==3.12.0 flax==0.6.8 fonttools==4.38.0 ghp-import==2.1.0 gitdb==4.0.10 gitpython==3.1.31 glcontext==2.3.7
      glfw==1.12.0 google-auth==2.18.0 google-auth-oauthlib==0.4.6 graphviz==0.20.1 greenlet==2.0.2 grpcio==1.54.0 gym==0.23.1
      gym-notices==0.0.8 gym3==0.3.3 gymnasium==0.28.1 h5py==3.8.0 hbutils==0.8.6 huggingface-hub==0.11.1 identify==2.5.24
      idna==3.4 imageio==2.28.1 imageio-ffmpeg==0.3.0 importlib-metadata==5.2.0 importlib-resources==5.12.0 iniconfig==2.0.0
      jax==0.4.8 jax-jumpy==1.0.0 jaxlib==0.4.7 jinja2==3.1.2 jmespath==1.0.1 joblib==1.2.0 kiwisolver==1.4.4 labmaze==1.0.6
      lxml==4.9.3 mako==1.2.4 markdown==3.3.7 markdown-include==0.7.2 markupsafe==2.1.2 matplotlib==3.5.3 mergedeep==1.3.4
      mkdocs==1.4.3 mkdocs-material==8.5.11 mkdocs-material-extensions==1.1.1 ml-dtypes==0.2.0 moderngl==5.8.2 moviepy==1.0.3
      msgpack==1.0.5 mujoco==2.3.3 multi-agent-ale-py==0.1.11 multiprocess==0.70.14 nodeenv==1.7.0 numpy==1.24.4 oauthlib==3.2.2
      opencv-python==4.7.0.72 openrlbenchmark==0.1.1b4 opt-einsum==3.3.0 optax==0.1.4 optuna==3.3.0 optuna-dashboard==0.7.3
      orbax==0.1.0 packaging==23.1 pandas==1.3.5 pathtools==0.1.2 pettingzoo==1.18.1 pillow==9.5.0 pip==22.3.1 platformdirs==3.5.0
      pluggy==1.0.0 pre-commit==2.21.0 procgen==0.10.7 proglog==0.1.10 protobuf==3.20.3 psutil==5.9.5 pyasn1==0.5.0 pyasn1-modules==0.3.0
      pycparser==2.21 pygame==2.1.0 pygments==2.15.1 pymdown-extensions==9.11 pyopengl==3.1.6 pyparsing==3.0.9 pytest==7.3.1
      python-dateutil==2.8.2 pytimeparse==1.1.8 pytz==2023.3 pyyaml==6.0.1 pyyaml-env-tag==0.1 requests==2.30.0 requests-oauthlib==1.3.1
      rich==11.2.0 rsa==4.7.2 s3transfer==0.8.0 scikit-learn==1.0.2 scipy==1.10.1 seaborn==0.12.2 sentry-sdk==1.22.2 setproctitle==1.3.2
      setuptools==67.7.2 shimmy==1.1.0 shtab==1.6.4 six==1.16.0 smmap==5.0.0 sqlalchemy==2.0.13 stable-baselines3==2.0.0
      supersuit==3.4.0 tabulate==0.9.0 tenacity==8.2.3 tensorboard==2.11.2 tensorboard-data-server==0.6.1 tensorboard-plugin-wit==1.8.1
      tensorstore==0.1.28 threadpoolctl==3.1.0 tinyscaler==1.2.5 tomli==2.0.1 toolz==0.12.0 torch==1.12.1 tqdm==4.65.0
      treevalue==1.4.10 tueplots==0.0.4 typeguard==2.13.3 types-protobuf==4.23.0.1 typing-extensions==4.5.0 tyro==0.5.10
      urllib3==1.26.15 virtualenv==20.21.0 wandb==0.13.11 watchdog==3.0.0 werkzeug==2.2.3 wheel==0.40.0 zipp==3.15.0
  pyproject.toml:
    changed: '2023-11-28'
    text: |
      [build-system]
      requires = ["poetry-core"]
      build-backend = "poetry.core.masonry.api"
      [tool.poetry]
      name = "cleanrl"
      dependencies = {"python" = ">=3.8,<3.11", "tensorboard" = "^2.10.0", "wandb" = "^0.13.11", "gym" = "0.23.1", "torch" = ">=1.12.1", "stable-baselines3" = "2.0.0", "gymnasium" = ">=0.28.1", "moviepy" = "^1.0.3", "pygame" = "2.1.0", "huggingface-hub" = "^0.11.1", "rich" = "<12.0", "tenacity" = "^8.2.2", "tyro" = "^0.5.10", "pyyaml" = "^6.0.1", "ale-py" = {"version" = "0.8.1", "optional" = true}, "AutoROM" = {"extras" = ["accept-rom-license"], "version" = "~0.4.2", "optional" = true}, "opencv-python" = {"version" = "^4.6.0.66", "optional" = true}, "procgen" = {"version" = "^0.10.7", "optional" = true}, "pytest" = {"version" = "^7.1.3", "optional" = true}, "mujoco" = {"version" = "<=2.3.3", "optional" = true}, "imageio" = {"version" = "^2.14.1", "optional" = true}, "mkdocs-material" = {"version" = "^8.4.3", "optional" = true}, "markdown-include" = {"version" = "^0.7.0", "optional" = true}, "openrlbenchmark" = {"version" = "^0.1.1b4", "optional" = true}, "jax" = {"version" = "0.4.8", "optional" = true}, "jaxlib" = {"version" = "0.4.7", "optional" = true}, "flax" = {"version" = "0.6.8", "optional" = true}, "optuna" = {"version" = "^3.0.1", "optional" = true}, "optuna-dashboard" = {"version" = "^0.7.2", "optional" = true}, "envpool" = {"version" = "^0.6.4", "optional" = true}, "PettingZoo" = {"version" = "1.18.1", "optional" = true}, "SuperSuit" = {"version" = "3.4.0", "optional" = true}, "multi-agent-ale-py" = {"version" = "0.1.11", "optional" = true}, "boto3" = {"version" = "^1.24.70", "optional" = true}, "awscli" = {"version" = "^1.31.0", "optional" = true}, "shimmy" = {"version" = ">=1.1.0", "optional" = true}, "dm-control" = {"version" = ">=1.0.10", "optional" = true}, "h5py" = {"version" = ">=3.7.0", "optional" = true}, "optax" = {"version" = "0.1.4", "optional" = true}, "chex" = {"version" = "0.1.5", "optional" = true}, "numpy" = ">=1.21.6"}
      group = {"dev" = {"dependencies" = {"pre-commit" = "^2.20.0"}}}
      extras = {"atari" = ["ale-py", "AutoROM", "opencv-python", "shimmy"], "procgen" = ["procgen"], "plot" = ["pandas", "seaborn"], "pytest" = ["pytest"], "mujoco" = ["mujoco", "imageio"], "jax" = ["jax", "jaxlib", "flax"], "docs" = ["mkdocs-material", "markdown-include", "openrlbenchmark"], "envpool" = ["envpool"], "optuna" = ["optuna", "optuna-dashboard"], "pettingzoo" = ["PettingZoo", "SuperSuit", "multi-agent-ale-py"], "cloud" = ["boto3", "awscli"], "dm_control" = ["shimmy", "mujoco", "dm-control", "h5py"], "dqn" = [], "dqn_atari" = ["ale-py", "AutoROM", "opencv-python"], "dqn_jax" = ["jax", "jaxlib", "flax"], "dqn_atari_jax" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"], "c51" = [], "c51_atari" = ["ale-py", "AutoROM", "opencv-python"], "c51_jax" = ["jax", "jaxlib", "flax"], "c51_atari_jax" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"], "ppo_atari_envpool_xla_jax_scan" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax", "envpool"], "qdagger_dqn_atari_impalacnn" = ["ale-py", "AutoROM", "opencv-python"], "qdagger_dqn_atari_jax_impalacnn" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"]}
      version = "1.0.0"
      description = ""
      authors = []
    earlier:
      '2023-06-27': |
        [build-system]
        requires = ["poetry-core"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "cleanrl"
        dependencies = {"python" = ">=3.7.1,<3.11", "tensorboard" = "^2.10.0", "wandb" = "^0.13.11", "gym" = "0.23.1", "torch" = ">=1.12.1", "stable-baselines3" = "1.2.0", "gymnasium" = ">=0.28.1", "moviepy" = "^1.0.3", "pygame" = "2.1.0", "huggingface-hub" = "^0.11.1", "rich" = "<12.0", "tenacity" = "^8.2.2", "ale-py" = {"version" = "0.7.4", "optional" = true}, "AutoROM" = {"extras" = ["accept-rom-license"], "version" = "^0.4.2", "optional" = true}, "opencv-python" = {"version" = "^4.6.0.66", "optional" = true}, "procgen" = {"version" = "^0.10.7", "optional" = true}, "pytest" = {"version" = "^7.1.3", "optional" = true}, "mujoco" = {"version" = "<=2.3.3", "optional" = true}, "imageio" = {"version" = "^2.14.1", "optional" = true}, "free-mujoco-py" = {"version" = "^2.1.6", "optional" = true}, "mkdocs-material" = {"version" = "^8.4.3", "optional" = true}, "markdown-include" = {"version" = "^0.7.0", "optional" = true}, "openrlbenchmark" = {"version" = "^0.1.1b4", "optional" = true}, "jax" = {"version" = "^0.3.17", "optional" = true}, "jaxlib" = {"version" = "^0.3.15", "optional" = true}, "flax" = {"version" = "^0.6.0", "optional" = true}, "optuna" = {"version" = "^3.0.1", "optional" = true}, "optuna-dashboard" = {"version" = "^0.7.2", "optional" = true}, "envpool" = {"version" = "^0.6.4", "optional" = true}, "PettingZoo" = {"version" = "1.18.1", "optional" = true}, "SuperSuit" = {"version" = "3.4.0", "optional" = true}, "multi-agent-ale-py" = {"version" = "0.1.11", "optional" = true}, "boto3" = {"version" = "^1.24.70", "optional" = true}, "awscli" = {"version" = "^1.25.71", "optional" = true}, "shimmy" = {"version" = ">=1.0.0", "extras" = ["dm-control"], "optional" = true}}
        group = {"dev" = {"dependencies" = {"pre-commit" = "^2.20.0"}}, "isaacgym" = {"optional" = true, "dependencies" = {"isaacgymenvs" = {"git" = "https://github.com/vwxyzjn/IsaacGymEnvs.git", "rev" = "poetry", "python" = ">=3.7.1,<3.10"}, "isaacgym" = {"path" = "cleanrl/ppo_continuous_action_isaacgym/isaacgym", "develop" = true}}}}
        extras = {"atari" = ["ale-py", "AutoROM", "opencv-python"], "procgen" = ["procgen"], "plot" = ["pandas", "seaborn"], "pytest" = ["pytest"], "mujoco" = ["mujoco", "imageio"], "mujoco_py" = ["free-mujoco-py"], "jax" = ["jax", "jaxlib", "flax"], "docs" = ["mkdocs-material", "markdown-include", "openrlbenchmark"], "envpool" = ["envpool"], "optuna" = ["optuna", "optuna-dashboard"], "pettingzoo" = ["PettingZoo", "SuperSuit", "multi-agent-ale-py"], "cloud" = ["boto3", "awscli"], "dm_control" = ["shimmy", "mujoco"], "dqn" = [], "dqn_atari" = ["ale-py", "AutoROM", "opencv-python"], "dqn_jax" = ["jax", "jaxlib", "flax"], "dqn_atari_jax" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"], "c51" = [], "c51_atari" = ["ale-py", "AutoROM", "opencv-python"], "c51_jax" = ["jax", "jaxlib", "flax"], "c51_atari_jax" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"], "ppo_atari_envpool_xla_jax_scan" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax", "envpool"], "qdagger_dqn_atari_impalacnn" = ["ale-py", "AutoROM", "opencv-python"], "qdagger_dqn_atari_jax_impalacnn" = ["ale-py", "AutoROM", "opencv-python", "jax", "jaxlib", "flax"]}
        version = "1.0.0"
        description = ""
        authors = []
