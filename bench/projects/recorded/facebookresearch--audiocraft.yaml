name: facebookresearch/audiocraft
commit: 896ec7c47f5e
field: speech
group: tuning
framework: torch
calls:
- t5
- torch_mel
- hydra
- +xformers.ops
- +av
- +flashy
- +spacy
own_modules:
- audiocraft.models
python: '3.9'
by_hand: -r requirements.txt
worked_on: 2023-10-26 2023-11-07 2023-11-08 2023-11-10 2023-11-21 2023-11-22 2023-12-11 2023-12-12 2024-01-11 2024-01-15
  2024-01-16 2024-01-17 2024-03-21 2024-04-23 2024-05-02 2024-06-03 2024-06-04 2024-06-05 2024-06-06 2024-06-07 2024-06-18
  2024-07-16 2024-10-03 2024-10-29 2024-10-30 2024-11-05 2025-01-12 2025-01-14 2025-01-15 2025-03-13
last_changed: '2025-03-13'
imports: av chord_extractor.extractors dora einops flashy.distrib flask gradio huggingface_hub hydra julius librosa num2words
  numpy omegaconf pesq soundfile spacy submitit torch.distributed._shard.sharded_tensor.api torch.distributed.fsdp torch.nn.functional
  torch.nn.utils.rnn torch.optim.lr_scheduler torch.utils.checkpoint torchaudio.functional.filtering torchaudio.transforms
  torchdiffeq torchmetrics.audio.snr torchmetrics.audio.stoi tqdm transformers treetable typing_extensions xformers
readme: pip install setuptools wheel
files:
  requirements.txt:
    changed: '2025-01-12'
    text: |
      av==11.0.0
      einops
      flashy>=0.0.1
      hydra-core>=1.1
      hydra_colorlog
      julius
      num2words
      numpy<2.0.0
      sentencepiece
      spacy==3.7.6
      torch==2.1.0
      torchaudio>=2.0.0,<2.1.2
      huggingface_hub
      tqdm
      transformers>=4.31.0
      xformers<0.0.23
      demucs
      librosa
      soundfile
      gradio
      torchmetrics
      encodec
      protobuf
      torchvision==0.16.0
      torchtext==0.16.0
      pesq
      pystoi
      torchdiffeq
    earlier:
      '2024-06-18': |
        av==11.0.0
        einops
        flashy>=0.0.1
        hydra-core>=1.1
        hydra_colorlog
        julius
        num2words
        numpy<2.0.0
        sentencepiece
        spacy>=3.6.1
        torch==2.1.0
        torchaudio>=2.0.0,<2.1.2
        huggingface_hub
        tqdm
        transformers>=4.31.0
        xformers<0.0.23
        demucs
        librosa
        soundfile
        gradio
        torchmetrics
        encodec
        protobuf
        torchvision==0.16.0
        torchtext==0.16.0
        pesq
        pystoi
  setup.py:
    changed: '2024-06-04'
    text: |
      from setuptools import setup

      setup(
          name='audiocraft',
          python_requires='>=3.8.0',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
    earlier:
      '2023-08-02': |
        from setuptools import setup

        setup(
            name='audiocraft',
            python_requires='>=3.8.0',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
      '2024-01-15': |
        from setuptools import setup

        setup(
            name='audiocraft',
            python_requires='>=3.8.0',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
