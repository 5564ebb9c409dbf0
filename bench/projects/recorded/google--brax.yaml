name: google/brax
commit: 0b96d056328d
field: robotics
group: tuning
framework: jax
calls:
- jax_step
- flax
- optax
- mjx
- +jaxopt
- +orbax.checkpoint
own_modules:
- brax.envs
- brax.training.agents.ppo.train
by_hand: -e . 'jax[cuda12]'
worked_on: 2025-11-25 2025-12-07 2025-12-08 2025-12-09 2025-12-11 2025-12-15 2025-12-16 2025-12-29 2026-01-02 2026-01-14
  2026-01-29 2026-02-06 2026-02-09 2026-02-10 2026-02-12 2026-02-26 2026-03-03 2026-03-04 2026-03-06 2026-03-09 2026-03-11
  2026-03-14 2026-03-15 2026-03-16 2026-03-25 2026-03-30 2026-05-04 2026-05-18 2026-06-25 2026-06-29
last_changed: '2026-06-29'
package: brax
imports: PIL absl.testing dm_env etils flask flask_cors flax.linen.initializers flax.training gym.vector jax.experimental.multihost_utils
  jax.numpy jax.ops jax.tree_util jaxopt jinja2 mediapy ml_collections mujoco.mjx._src.types numpy optax orbax
readme: |-
  pip install mujoco_mjx
  pip install brax
  pip install -e .
files:
  pyproject.toml:
    changed: '2026-05-18'
    text: |
      [project]
      name = "brax"
      requires-python = ">=3.11"
      dependencies = ["absl-py", "dataclasses; python_version < '3.7'", "etils", "flask", "flask_cors", "flax", "jax>=0.4.6", "jaxlib>=0.4.6", "jaxopt", "jinja2", "ml_collections", "mujoco>=3.8.1", "mujoco-mjx", "numpy", "optax", "orbax-checkpoint>=0.11.22", "Pillow", "scipy", "tensorboardX", "trimesh", "typing-extensions"]
      optional-dependencies = {"develop" = ["pytest", "transforms3d", "gym", "dm_env"]}
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
    earlier:
      '2025-08-15': |
        [project]
        name = "brax"
        requires-python = ">=3.10"
        dependencies = ["absl-py", "dataclasses; python_version < '3.7'", "etils", "flask", "flask_cors", "flax", "jax>=0.4.6", "jaxlib>=0.4.6", "jaxopt", "jinja2", "ml_collections", "mujoco", "mujoco-mjx", "numpy", "optax", "orbax-checkpoint>=0.11.22", "Pillow", "scipy", "tensorboardX", "trimesh", "typing-extensions"]
        optional-dependencies = {"develop" = ["pytest", "transforms3d", "gym", "dm_env"]}
        version = "1.0.0"
        [build-system]
        requires = ["hatchling"]
        build-backend = "hatchling.build"
