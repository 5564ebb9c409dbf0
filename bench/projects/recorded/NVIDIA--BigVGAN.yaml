name: NVIDIA/BigVGAN
commit: 7d2b454564a6
field: speech
group: tuning
framework: torch
calls:
- torch_step
- mel
- summary_writer
- +pesq:pesq
- +auraloss
own_modules:
- train
- inference
python: '3.10'
by_hand: torchaudio -r requirements.txt
worked_on: 2023-02-18 2024-07-10 2024-07-16 2024-07-17 2024-07-18 2024-07-21 2024-07-22 2024-07-29 2024-07-30 2024-08-13
last_changed: '2024-09-05'
imports: PIL auraloss gradio huggingface_hub librosa.filters matplotlib.pylab numpy pandas pesq scipy.io.wavfile spaces
  torchaudio.transforms tqdm
readme: conda create python=3.10
files:
  requirements.txt:
    changed: '2024-07-16'
    text: |
      torch
      numpy
      librosa>=0.8.1
      scipy
      tensorboard
      soundfile
      matplotlib
      pesq
      auraloss
      tqdm
      nnAudio
      ninja
      huggingface_hub>=0.23.4
    earlier:
      '2023-02-18': |
        torch
        numpy
        librosa==0.8.1
        scipy
        tensorboard
        soundfile
        matplotlib
        pesq
        auraloss
        tqdm
