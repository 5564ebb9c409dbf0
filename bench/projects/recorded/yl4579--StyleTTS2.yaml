name: yl4579/StyleTTS2
commit: 5cedc71c333f
field: speech
group: tuning
framework: torch
calls:
- bert
- mel
- torch_mel
- +accelerate:Accelerator
by_hand: -r requirements.txt
left_out:
- github.com/resemble-ai/monotonic_align
worked_on: 2023-10-02 2023-10-03 2023-10-04 2023-10-12 2023-10-13 2023-10-30 2023-11-03 2023-11-14 2023-11-15 2023-11-16
  2023-11-17 2023-11-18 2023-11-19 2023-11-21 2023-11-22 2023-11-24 2023-11-26 2023-11-28 2023-11-29 2023-12-07 2023-12-08
last_changed: '2024-03-07'
imports: accelerate.logging accelerate.utils click einops.layers.torch einops_exts librosa matplotlib.pyplot monotonic_align.core
  munch numpy pandas scipy.signal soundfile torch.nn.functional torch.nn.utils torch.optim torch.utils.data torch.utils.tensorboard
  torchaudio.functional tqdm transformers typing_extensions yaml
readme: pip install phonemizer
files:
  requirements.txt:
    changed: '2023-10-04'
    text: |
      SoundFile
      torchaudio
      munch
      torch
      pydub
      pyyaml
      librosa
      nltk
      matplotlib
      accelerate
      transformers
      einops
      einops-exts
      tqdm
      typing
      typing-extensions
