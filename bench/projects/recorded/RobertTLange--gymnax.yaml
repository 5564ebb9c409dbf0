name: RobertTLange/gymnax
commit: 086ad95697d5
field: reinforcement
group: tuning
framework: jax
calls:
- jax_step
- flax
- gymnasium
- +seaborn
own_modules:
- gymnax
by_hand: -e . 'jax[cuda12]'
worked_on: 2022-09-03 2022-09-11 2022-09-13 2022-09-16 2022-09-18 2022-11-28 2022-12-02 2022-12-09 2022-12-21 2023-02-20
  2023-03-09 2023-03-11 2023-03-29 2023-04-04 2023-04-09 2023-04-12 2024-04-03 2024-04-04 2024-04-21 2024-04-30 2025-02-24
  2025-05-14 2025-05-15 2025-05-16 2025-05-23 2025-05-29 2025-08-26 2026-04-02 2026-08-15 2026-08-16
last_changed: '2026-08-16'
package: gymnax
imports: absl flax gymnasium.vector jax.numpy matplotlib.pyplot numpy seaborn six.moves.urllib.request
readme: pip install gymnax
files:
  pyproject.toml:
    changed: '2026-08-16'
    text: |
      [project]
      name = "gymnax"
      requires-python = ">=3.10,<3.14"
      dependencies = ["jax>=0.6,<0.7", "flax", "gymnasium>=1.1,<1.2", "matplotlib", "seaborn"]
      optional-dependencies = {"dev" = ["pytest", "pytest-cov", "ruff", "mypy"], "test" = ["bsuite>=0.3.6,<0.4", "chex", "flax", "brax", "minatar"], "visualize" = ["gymnasium[classic-control]>=1.1,<1.2"]}
      version = "1.0.0"
    earlier:
      '2025-05-23': |
        [project]
        name = "gymnax"
        requires-python = ">=3.10"
        dependencies = ["jax", "flax", "gymnasium", "matplotlib", "seaborn"]
        optional-dependencies = {"dev" = ["pytest", "pytest-cov", "ruff", "mypy"], "test" = ["chex", "flax", "brax", "minatar"]}
        version = "1.0.0"
  uv.lock:
    changed: '2026-08-15'
    pins: absl-py==2.2.2 attrs==25.3.0 blinker==1.9.0 brax==0.12.3 bsuite==0.3.6 chex==0.1.89 click==8.2.0 cloudpickle==3.1.1
      colorama==0.4.6 contourpy==1.3.2 coverage==7.8.0 cycler==0.12.1 dm-env==1.6 dm-tree==0.1.9 etils==1.12.2 exceptiongroup==1.3.0
      farama-notifications==0.0.4 flask==3.1.1 flask-cors==5.0.1 flax==0.10.6 fonttools==4.58.0 fsspec==2025.3.2 glfw==2.9.0
      grpcio==1.71.0 gym==0.26.2 gym-notices==0.0.8 gymnasium==1.1.1 humanize==4.12.3 imageio==2.37.4 immutabledict==4.3.1
      importlib-resources==6.5.2 iniconfig==2.1.0 itsdangerous==2.2.0 jax==0.6.0 jaxlib==0.6.0 jaxopt==0.8.5 jinja2==3.1.6
      kiwisolver==1.4.8 lazy-loader==0.5 markdown-it-py==3.0.0 markupsafe==3.0.2 matplotlib==3.10.3 mdurl==0.1.2 minatar==1.0.15
      mizani==0.14.4 ml-collections==1.1.0 ml-dtypes==0.5.1 msgpack==1.1.0 mujoco==3.3.2 mujoco-mjx==3.3.2 mypy==1.15.0
      mypy-extensions==1.1.0 nest-asyncio==1.6.0 networkx==3.4.2 networkx==3.6.1 numpy==2.2.5 opt-einsum==3.4.0 optax==0.2.4
      orbax-checkpoint==0.11.13 packaging==25.0 pandas==2.2.3 patsy==1.0.2 pillow==11.2.1 plotnine==0.15.8 pluggy==1.5.0
      protobuf==6.30.2 pygame==2.6.1 pygments==2.19.1 pyopengl==3.1.9 pyparsing==3.2.3 pytest==8.3.5 pytest-cov==6.1.1
      python-dateutil==2.9.0.post0 pytinyrenderer==0.0.14 pytz==2025.2 pyyaml==6.0.2 rich==14.0.0 ruff==0.11.9 scikit-image==0.25.2
      scikit-image==0.26.0 scipy==1.15.3 seaborn==0.13.2 setuptools==80.4.0 simplejson==3.20.1 six==1.17.0 statsmodels==0.14.4
      statsmodels==0.14.6 tensorboardx==2.6.2.2 tensorstore==0.1.75 termcolor==3.3.0 tifffile==2025.5.10 tifffile==2026.3.3
      tifffile==2026.7.31 tomli==2.2.1 toolz==1.0.0 treescope==0.1.9 trimesh==4.6.9 typing-extensions==4.13.2 tzdata==2025.2
      werkzeug==3.1.3 wrapt==1.17.2 zipp==3.21.0
