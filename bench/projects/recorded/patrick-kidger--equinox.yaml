name: patrick-kidger/equinox
commit: e50fed9c8160
field: library
group: tuning
framework: jax
calls:
- jax_step
- +jaxtyping:Array
- +wadler_lindig
own_modules:
- equinox
by_hand: '''jax[cuda12]'' -e .'
worked_on: 2024-10-12 2024-10-14 2024-10-18 2024-11-24 2024-12-07 2024-12-19 2024-12-21 2024-12-23 2025-01-04 2025-01-05
  2025-02-03 2025-02-14 2025-02-25 2025-03-09 2025-03-10 2025-03-14 2025-03-17 2025-03-21 2025-03-22 2025-03-24 2025-03-27
  2025-04-02 2025-04-10 2025-04-14 2025-04-21 2025-05-08 2025-05-09 2025-05-13 2025-05-14 2025-05-16
last_changed: '2025-05-22'
package: equinox
imports: jax._src.dispatch jax._src.dtypes jax._src.traceback_util jax.core jax.custom_derivatives jax.errors jax.extend.core
  jax.interpreters.ad jax.interpreters.batching jax.interpreters.mlir jax.lax jax.nn jax.numpy jax.random jax.tree_util
  jaxtyping numpy typing_extensions wadler_lindig
readme: pip install equinox
files:
  pyproject.toml:
    changed: '2025-05-13'
    text: |
      [project]
      name = "equinox"
      requires-python = ">=3.10"
      dependencies = ["jax>=0.4.38", "jaxtyping>=0.2.20", "typing_extensions>=4.5.0", "wadler_lindig>=0.1.0"]
      optional-dependencies = {"docs" = ["hippogriffe==0.2.0", "griffe==1.7.3", "mkdocs==1.6.1", "mkdocs-include-exclude-files==0.1.0", "mkdocs-ipynb==0.1.0", "mkdocs-material==9.6.7", "mkdocstrings[python]==0.28.3", "pymdown-extensions==10.14.3"]}
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
