name: gemelo-ai/vocos
commit: c859e3b7b534
field: speech
group: held-out
framework: torch
calls:
- torch_step
- torch_mel
- encodec
own_modules:
- vocos
by_hand: -e .
worked_on: 2023-06-11 2023-06-12 2023-06-21 2023-10-13 2023-10-14
last_changed: '2023-11-21'
imports: einops encodec fairseq huggingface_hub librosa matplotlib numpy pytorch_lightning.cli requests scipy torch.nn.utils
  torch.utils.data torchaudio.functional.functional torchaudio.transforms torchcrepe.loudness tqdm transformers yaml
readme: pip install vocos
files:
  requirements.txt:
    changed: '2023-06-11'
    text: |
      torch
      torchaudio
      numpy
      scipy
      einops
      pyyaml
      huggingface_hub
      encodec==0.1.1
  setup.py:
    changed: '2023-06-11'
    text: |
      from setuptools import setup

      setup(
          name='vocos',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
