name: jaywalnut310/vits
commit: 2e561ba58618
field: speech
group: tuning
framework: torch
calls:
- torch_step
- mel
python: '3.8'
by_hand: -r requirements.txt
not_for_l4: It pins torch 1.6, which has no build for CUDA 11.
worked_on: '2021-06-10'
last_changed: '2021-06-14'
imports: Cython.Build librosa.filters librosa.util numpy phonemizer scipy.io.wavfile scipy.signal torch.cuda.amp torch.distributed
  torch.multiprocessing torch.nn.functional torch.nn.parallel torch.nn.utils torch.utils.data torch.utils.tensorboard
  unidecode
files:
  requirements.txt:
    changed: '2021-06-10'
    text: |
      Cython==0.29.21
      librosa==0.8.0
      matplotlib==3.3.1
      numpy==1.18.5
      phonemizer==2.2.1
      scipy==1.5.2
      tensorboard==2.3.0
      torch==1.6.0
      torchvision==0.7.0
      Unidecode==1.1.1
