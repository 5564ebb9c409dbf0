name: mttga/purejaxql
commit: 47af6d7b35c8
field: reinforcement
group: held-out
framework: jax
calls:
- flax
- optax
- hydra
- +gymnax
own_modules:
- purejaxql.pqn_gymnax
by_hand: -e '.[jax_envs]'
worked_on: 2024-06-18 2024-06-30 2024-07-01 2024-07-10 2024-07-11 2024-07-15 2024-11-26 2024-11-27 2024-12-03 2025-01-16
  2025-03-15 2025-03-18 2025-03-19 2025-10-30 2025-11-12
last_changed: '2025-11-12'
package: purejaxql
imports: brax.envs.wrappers.training chex craftax.craftax_env envpool flax.linen.initializers flax.linen.module flax.linen.normalization
  flax.training.train_state flax.traverse_util gym gymnax.environments gymnax.wrappers.purerl hydra jax.nn jax.numpy jaxmarl.environments.overcooked
  jaxmarl.environments.smax jaxmarl.wrappers.baselines mediapy mujoco mujoco_playground._src.wrapper numpy omegaconf optax
  packaging safetensors.flax wandb
readme: pip install -e .
files:
  pyproject.toml:
    changed: '2025-10-30'
    text: |
      [project]
      name = "purejaxql"
      requires-python = ">=3.10"
      dependencies = ["jax>=0.4.16,<=0.4.38", "jaxlib>=0.4.16,<=0.4.38", "flax>=0.7.4", "chex>=0.1.84", "optax>=0.1.7", "safetensors>=0.4.2", "wandb", "pytest", "pygame", "seaborn", "mediapy", "numpy>=1.26.1", "hydra-core>=1.3.2", "omegaconf>=2.3.0", "matplotlib>=3.8.3", "pillow>=10.2.0", "tqdm>=4.66.0"]
      optional-dependencies = {"jax_envs" = ["craftax>=1.4.2", "gymnax==0.0.6", "playground>=0.0.4", "warp-lang"], "atari" = ["gym==0.23.1", "envpool==0.8.4", "gymnax==0.0.5"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-03-19': |
        [project]
        name = "purejaxql"
        requires-python = ">=3.10"
        dependencies = ["jax>=0.4.16.0", "jaxlib>=0.4.16.0", "flax>=0.7.4", "chex>=0.1.84", "optax>=0.1.7", "safetensors>=0.4.2", "wandb", "pytest", "pygame", "seaborn", "numpy>=1.26.1", "hydra-core>=1.3.2", "omegaconf>=2.3.0", "matplotlib>=3.8.3", "pillow>=10.2.0", "tqdm>=4.66.0"]
        optional-dependencies = {"jax_envs" = ["craftax>=1.4.2", "jaxmarl>=0.0.5", "gymnax==0.0.6"], "atari" = ["gym==0.23.1", "envpool==0.8.4", "gymnax==0.0.5"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0"]
        build-backend = "setuptools.build_meta"
