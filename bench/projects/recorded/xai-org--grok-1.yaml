name: xai-org/grok-1
commit: 7050ed204b82
field: language
group: tuning
framework: jax
calls:
- haiku
- +sentencepiece
- +jax.experimental.maps
- +jax.experimental.shard_map
by_hand: -r requirements.txt
left_out:
- storage.googleapis.com/jax-releases/jax_cuda_releases.html
worked_on: 2024-03-14 2024-03-17 2024-03-19
last_changed: '2024-03-19'
imports: haiku jax.experimental.maps jax.experimental.pjit jax.experimental.shard_map jax.lax jax.numpy jax.sharding jax.typing
  numpy sentencepiece
files:
  requirements.txt:
    changed: '2024-03-19'
    text: |
      dm_haiku==0.0.12
      jax[cuda12-pip]==0.4.25
      numpy==1.26.4
      sentencepiece==0.2.0
