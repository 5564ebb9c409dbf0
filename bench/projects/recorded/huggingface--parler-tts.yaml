name: huggingface/parler-tts
commit: d108732cd577
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- t5
- +transformers.models.encodec.modeling_encodec
- +dac.model:DAC
by_hand: -e .
left_out:
- github.com/descriptinc/audiotools
worked_on: 2024-03-13 2024-03-14 2024-03-22 2024-03-24 2024-03-26 2024-03-29 2024-04-04 2024-04-05 2024-04-08 2024-04-09
  2024-04-10 2024-04-12 2024-04-23 2024-04-24 2024-04-25 2024-05-09 2024-05-14 2024-05-22 2024-05-23 2024-05-30 2024-07-31
  2024-08-07 2024-08-08 2024-08-15 2024-09-23 2024-10-14 2024-10-30 2024-11-29 2024-12-03 2024-12-10
last_changed: '2024-12-10'
imports: accelerate.utils.memory dac.model datasets evaluate gradio huggingface_hub multiprocess numpy packaging.version
  torch.nn.functional torch.utils.data torchaudio.pipelines tqdm transformers.activations transformers.cache_utils transformers.configuration_utils
  transformers.generation.configuration_utils transformers.generation.logits_process transformers.generation.stopping_criteria
  transformers.generation.streamers transformers.modeling_attn_mask_utils transformers.modeling_outputs transformers.modeling_utils
  transformers.models.encodec.modeling_encodec transformers.optimization transformers.pytorch_utils transformers.trainer_pt_utils
  transformers.utils.import_utils wandb
files:
  setup.py:
    changed: '2024-10-30'
    text: |
      from setuptools import setup

      setup(
          name='parler_tts',
          install_requires=['transformers>=4.46.1,<=4.46.1', 'torch', 'sentencepiece', 'descript-audio-codec', 'protobuf>=4.0.0'],
          packages=[],
      )
