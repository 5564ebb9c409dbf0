name: MichaelTMatthews/Craftax
commit: c3c2e0d038c4
field: reinforcement
group: tuning
framework: jax
calls:
- jax_step
- flax
- +pygame
- +imageio.v3
- +matplotlib.pyplot
own_modules:
- craftax.craftax_env
- craftax.craftax.envs.craftax_symbolic_env
by_hand: '''jax[cuda12]'' -e .'
worked_on: 2024-02-02 2024-02-26 2024-02-27 2024-02-28 2024-02-29 2024-03-01 2024-03-04 2024-03-05 2024-03-06 2024-03-18
  2024-03-24 2024-03-26 2024-03-27 2024-04-07 2024-04-15 2024-04-30 2024-05-29 2024-06-03 2024-06-11 2024-07-16 2024-10-17
  2025-01-20 2025-05-26 2025-07-07 2026-02-10 2026-06-16 2026-06-20
last_changed: '2026-06-20'
package: craftax
imports: PIL flax imageio.v3 jax.numpy jax.random jax.scipy matplotlib.pyplot numpy pygame
readme: pip install craftax
files:
  pyproject.toml:
    changed: '2026-06-20'
    text: |
      [project]
      name = "craftax"
      requires-python = ">=3.9"
      dependencies = ["jax", "flax", "numpy", "pygame", "matplotlib", "imageio"]
      optional-dependencies = {"dev" = ["ruff", "pre-commit"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=64.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2024-06-11': |
        [project]
        name = "craftax"
        requires-python = ">=3.9"
        dependencies = ["jax", "distrax", "optax", "flax", "numpy", "black", "pre-commit", "argparse", "wandb", "orbax-checkpoint", "pygame", "gymnax", "chex", "matplotlib", "imageio"]
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64.0"]
        build-backend = "setuptools.build_meta"
      '2025-01-20': |
        [project]
        name = "craftax"
        requires-python = ">=3.9"
        dependencies = ["jax", "distrax", "optax", "flax", "numpy", "pygame", "gymnax", "chex", "matplotlib", "imageio"]
        optional-dependencies = {"dev" = ["black", "pre-commit"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64.0"]
        build-backend = "setuptools.build_meta"
      '2025-07-07': |
        [project]
        name = "craftax"
        requires-python = ">=3.9"
        dependencies = ["jax", "flax", "numpy", "pygame", "gymnax", "matplotlib", "imageio"]
        optional-dependencies = {"dev" = ["black", "pre-commit"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64.0"]
        build-backend = "setuptools.build_meta"
