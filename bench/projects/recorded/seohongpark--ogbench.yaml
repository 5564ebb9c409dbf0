name: seohongpark/ogbench
commit: 1d4140997f60
field: reinforcement
group: held-out
framework: jax
calls:
- flax
- optax
- dm_control
- +distrax
own_modules:
- ogbench
by_hand: -r impls/requirements.txt
worked_on: 2024-10-18 2024-10-29 2024-12-17 2025-01-18 2025-02-09 2025-02-13 2025-02-27 2025-03-02 2025-03-18 2025-06-03
  2025-06-18 2025-07-03 2025-10-21 2026-01-14
last_changed: '2026-01-14'
package: ogbench
imports: PIL absl.flags distrax dm_control.viewer flax.core.frozen_dict flax.linen gymnasium.envs.mujoco gymnasium.envs.registration
  gymnasium.spaces jax.numpy lxml matplotlib.backends.backend_agg ml_collections mujoco.viewer numpy optax scipy.interpolate
  scipy.ndimage tqdm wandb
readme: |-
  pip install ogbench
  pip install -e .
files:
  pyproject.toml:
    changed: '2026-01-14'
    text: |
      [project]
      name = "ogbench"
      requires-python = ">=3.8"
      dependencies = ["mujoco >= 3.1.6", "dm_control >= 1.0.20", "gymnasium[mujoco]"]
      optional-dependencies = {"train" = ["jax[cuda12] >= 0.4.26", "flax >= 0.8.4", "distrax >= 0.1.5", "ml_collections", "matplotlib", "moviepy", "wandb"], "dev" = ["ruff"], "all" = ["ogbench[train,dev]"]}
      version = "1.0.0"
      [build-system]
      requires = ["flit_core >=3.2,<4"]
      build-backend = "flit_core.buildapi"
    earlier:
      '2025-07-03': |
        [project]
        name = "ogbench"
        requires-python = ">=3.8"
        dependencies = ["mujoco >= 3.1.6", "dm_control >= 1.0.20", "gymnasium[mujoco]"]
        optional-dependencies = {"train" = ["jax[cuda12] >= 0.4.26", "flax >= 0.8.4", "distrax >= 0.1.5", "ml_collections", "matplotlib", "moviepy", "wandb"], "dev" = ["ruff"], "all" = ["ogbench[train,dev]"]}
        version = "1.0.0"
        [build-system]
        requires = ["flit_core >=3.2,<4"]
        build-backend = "flit_core.buildapi"
  impls/requirements.txt:
    changed: '2024-10-18'
    text: |
      ogbench
      jax[cuda12] >= 0.4.26
      flax >= 0.8.4
      distrax >= 0.1.5
      ml_collections
      matplotlib
      moviepy
      wandb
