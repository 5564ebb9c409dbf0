name: octo-models/octo
commit: 241fb3514b7c
field: robotics
group: tuning
framework: jax
calls:
- flax
- optax
- tf_data
- +orbax.checkpoint
- +distrax
python: '3.10'
by_hand: -r requirements.txt
left_out:
- github.com/kvablack/dlimp
worked_on: 2023-12-07 2023-12-08 2023-12-09 2023-12-10 2023-12-11 2023-12-12 2023-12-13 2023-12-14 2023-12-20 2023-12-21
  2023-12-22 2023-12-27 2024-01-08 2024-01-17 2024-01-19 2024-03-05 2024-03-11 2024-03-12 2024-03-14 2024-04-09 2024-04-30
  2024-05-06 2024-05-07 2024-05-08 2024-05-13 2024-05-19 2024-05-20 2024-05-21 2024-05-23 2024-07-31
last_changed: '2024-07-31'
imports: absl distrax dlimp einops flax.linen flax.training flax.traverse_util gym.spaces huggingface_hub jax.experimental.compilation_cache
  jax.numpy jax.scipy.stats jax.sharding jax.typing matplotlib.backends.backend_agg matplotlib.gridspec matplotlib.pyplot
  ml_collections.config_dict numpy optax orbax.checkpoint plotly.graph_objects tensorflow tensorflow_datasets tqdm wandb
readme: conda create python=3.10
files:
  requirements.txt:
    changed: '2024-05-06'
    text: |
      gym >= 0.26
      numpy == 1.24.3
      ml_dtypes == 0.2.0
      chex == 0.1.85
      optax == 0.1.5
      tensorflow_probability == 0.23.0
      tensorflow == 2.15.0
      jax == 0.4.20
      distrax == 0.1.5
      flax == 0.7.5
      ml_collections >= 0.1.0
      tqdm >= 4.60.0
      absl-py >= 0.12.0
      scipy >= 1.6.0
      wandb >= 0.12.14
      einops >= 0.6.1
      imageio >= 2.31.1
      moviepy >= 1.0.3
      pre-commit == 3.3.3
      transformers >= 4.34.1
      tensorflow_hub >= 0.14.0
      tensorflow_text >= 2.13.0
      tensorflow_datasets == 4.9.2
      tensorflow_graphics == 2021.12.3
      plotly >= 5.16.1
      matplotlib
    earlier:
      '2023-12-13': |
        gym >= 0.26
        numpy == 1.24.3
        ml_dtypes == 0.2.0
        chex == 0.1.85
        optax == 0.1.5
        tensorflow_probability == 0.23.0
        tensorflow == 2.15.0
        jax == 0.4.20
        distrax == 0.1.5
        flax == 0.7.5
        ml_collections >= 0.1.0
        tqdm >= 4.60.0
        absl-py >= 0.12.0
        scipy >= 1.6.0
        wandb >= 0.12.14
        einops >= 0.6.1
        imageio >= 2.31.1
        moviepy >= 1.0.3
        pre-commit == 3.3.3
        transformers >= 4.34.1
        tensorflow_hub >= 0.14.0
        tensorflow_text >= 2.13.0
        tensorflow_datasets == 4.9.2
        tensorflow_graphics == 2021.12.3
        plotly >= 5.16.1
        matplotlib
  setup.py:
    changed: '2024-07-31'
    text: |
      from setuptools import setup

      setup(
          name='octo',
          packages=[],
      )
    earlier:
      '2023-08-16': |
        from setuptools import setup

        setup(
            name='orca',
            packages=[],
        )
      '2023-12-13': |
        from setuptools import setup

        setup(
            name='octo',
            packages=[],
        )
