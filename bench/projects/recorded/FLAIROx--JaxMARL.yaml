name: FLAIROx/JaxMARL
commit: c793d095618c
field: reinforcement
group: tuning
framework: jax
calls:
- flax
- optax
- +chex
- +gymnax.environments.spaces:Discrete
own_modules:
- jaxmarl
by_hand: '''jax[cuda13]'' -e .'
worked_on: 2025-01-02 2025-01-21 2025-01-29 2025-02-28 2025-03-03 2025-03-20 2025-04-07 2025-05-01 2025-05-08 2025-05-21
  2025-05-28 2025-05-31 2025-06-26 2025-07-08 2025-12-02 2026-04-02 2026-04-09 2026-04-21 2026-04-23 2026-05-06 2026-06-08
  2026-06-09 2026-06-10 2026-06-13 2026-06-14 2026-06-15 2026-06-26 2026-07-13 2026-07-19 2026-07-20
last_changed: '2026-07-20'
package: jaxmarl
imports: PIL absl chex distrax flashbax flax.core.frozen_dict flax.linen.initializers flax.linen.module flax.struct flax.training.train_state
  flax.traverse_util gymnax.environments.spaces hydra imageio jax.numpy jax.typing jaxtyping matplotlib.animation matplotlib.axes._axes
  matplotlib.pyplot numpy omegaconf optax safetensors.flax wandb
readme: |-
  pip install jax
  pip install jaxmarl
files:
  pyproject.toml:
    changed: '2026-07-19'
    text: |
      [project]
      name = "jaxmarl"
      requires-python = ">=3.11"
      dependencies = ["jax>=0.4.25", "numpy>=1.26", "flax", "safetensors", "chex", "matplotlib", "pillow", "jaxtyping>=0.2.28", "gymnax"]
      optional-dependencies = {"algs" = ["optax", "distrax", "flashbax>=0.1.0", "wandb", "hydra-core>=1.3.2", "omegaconf>=2.3.0", "tqdm>=4.66.0", "imageio"], "dev" = ["pytest", "mpe2", "ruff", "pyright", "pre-commit"], "mabrax" = ["brax>=0.10.3"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-01-29': |
        [project]
        name = "jaxmarl"
        requires-python = ">=3.10"
        dependencies = ["jax<=0.4.38", "jaxlib", "flax", "safetensors", "chex", "brax==0.10.3", "mujoco==3.1.3", "matplotlib", "pillow", "scipy<=1.12", "gymnax"]
        optional-dependencies = {"algs" = ["optax", "distrax", "flashbax==0.1.0", "wandb", "hydra-core>=1.3.2", "omegaconf>=2.3.0", "pettingzoo>=1.24.3", "tqdm>=4.66.0"], "dev" = ["pytest", "pygame"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0"]
        build-backend = "setuptools.build_meta"
