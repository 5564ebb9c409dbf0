name: danijar/dreamerv3
commit: e3f02248693a
field: reinforcement
group: tuning
framework: jax
calls:
- optax
- +ninjax
- +chex
- +elements
- +portal
own_modules:
- dreamerv3.main
- dreamerv3.agent
python: '3.11'
by_hand: -r requirements.txt
worked_on: 2023-01-14 2023-02-18 2023-02-19 2023-02-20 2023-02-22 2023-02-28 2023-03-07 2023-03-14 2023-04-27 2023-05-07
  2023-06-14 2024-04-15 2024-04-28 2024-05-09 2024-05-16 2024-07-29 2024-12-07 2025-01-11 2025-01-30 2025-02-13 2025-02-22
  2026-05-25
last_changed: '2026-05-25'
imports: PIL ale_py.roms chex cloudpickle crafter deepmind_lab dm_control.composer.observation dm_control.locomotion.examples
  dm_control.locomotion.walkers dm_control.mujoco.wrapper einops elements gym matplotlib.pyplot minerl.herobraine.env_spec
  minerl.herobraine.hero.mc ninjax numpy optax pandas portal procgen pytest ruamel.yaml tqdm zerofun
files:
  requirements.txt:
    changed: '2025-02-13'
    text: |
      ale_py==0.9.0
      autorom[accept-rom-license]==0.6.1
      av
      chex
      colored_traceback
      einops
      elements>=3.19.1
      google-resumable-media>=2.7.2
      granular>=0.20.3
      ipdb
      jax[cuda12]==0.4.33
      jaxtyping
      ninjax>=3.5.1
      numpy<2
      nvidia-cuda-nvcc-cu12<=12.2
      optax
      portal>=3.5.0
      scope>=0.4.4
      tqdm
    earlier:
      '2023-02-20': |
        cloudpickle
        crafter
        gym==0.19.0
        jax
        jaxlib
        numpy
        optax
        rich
        ruamel.yaml
        tensorflow-cpu
        tensorflow_probability
  setup.py:
    changed: '2024-12-07'
    text: |
      from setuptools import setup

      setup(
          name='dreamer',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
    earlier:
      '2023-03-07': |
        from setuptools import setup

        setup(
            name='dreamerv3',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
