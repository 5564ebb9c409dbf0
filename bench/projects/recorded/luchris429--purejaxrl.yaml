name: luchris429/purejaxrl
commit: 31756b197773
field: reinforcement
group: tuning
framework: jax
calls:
- flax
- optax
- +distrax
- +gymnax.environments:spaces
- +brax.envs
own_modules:
- purejaxrl.wrappers
- purejaxrl.dqn
by_hand: '''jax[cuda12]'' -r requirements.txt'
worked_on: 2023-03-30 2023-03-31 2023-04-01 2023-04-06 2023-04-11 2023-04-21 2023-05-04 2023-05-23 2023-06-08 2023-06-21
  2023-08-07 2023-08-08 2023-12-02 2024-02-21 2024-06-24
last_changed: '2024-09-09'
imports: brax.envs.wrappers.training chex distrax flashbax flax.linen.initializers flax.training.train_state gymnax.environments
  gymnax.wrappers.purerl jax.nn.initializers jax.numpy.linalg navix numpy optax s5 wandb
files:
  requirements.txt:
    changed: '2024-06-24'
    text: |
      jax>=0.2.26
      jaxlib>=0.1.74
      gymnax
      evosax
      distrax
      optax
      flax
      numpy
      brax
      wandb
      flashbax
      navix
    earlier:
      '2023-06-21': |
        jax>=0.2.26
        jaxlib>=0.1.74
        gymnax
        evosax
        distrax
        optax
        flax
        numpy
        brax
      '2024-02-21': |
        jax>=0.2.26
        jaxlib>=0.1.74
        gymnax
        evosax
        distrax
        optax
        flax
        numpy
        brax
        wandb
        flashbax
