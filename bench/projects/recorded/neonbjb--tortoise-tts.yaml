name: neonbjb/tortoise-tts
commit: 8a2563ecabe9
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- torch_mel
- +librosa.util
- +rotary_embedding_torch:RotaryEmbedding
- +inflect
- +unidecode
- +progressbar
own_modules:
- tortoise.api
python: '3.9'
by_hand: -r requirements.txt
worked_on: 2023-04-17 2023-05-31 2023-06-08 2023-06-10 2023-06-22 2023-07-09 2023-07-10 2023-07-15 2023-07-16 2023-07-19
  2023-07-25 2023-07-26 2023-07-27 2023-07-29 2023-07-30 2023-08-06 2023-08-11 2023-08-15 2023-09-24 2023-10-18 2023-10-19
  2023-10-22 2023-11-22 2023-12-15 2024-02-12 2024-05-01 2024-05-13 2024-06-27 2024-07-30 2024-11-07
last_changed: '2024-11-19'
imports: einops huggingface_hub inflect librosa.util numpy progressbar rotary_embedding_torch scipy.io.wavfile scipy.signal
  sounddevice spacy tokenizers torch.autograd torch.distributed torch.nn.functional torch.nn.utils torchaudio tqdm transformers.generation.utils
  transformers.modeling_outputs transformers.utils.model_parallel_utils unidecode
readme: |-
  conda create python=3.9
  pip install tortoise-tts
  pip install numba inflect psutil
  pip install transformers
files:
  requirements.txt:
    changed: '2024-06-27'
    text: |
      tqdm
      rotary_embedding_torch
      transformers==4.31.0
      tokenizers
      inflect
      progressbar
      einops==0.4.1
      unidecode
      scipy
      librosa==0.9.1
      ffmpeg
      numpy
      numba
      torchaudio
      threadpoolctl
      llvmlite
      appdirs
      nbconvert==5.3.1
      tornado==4.2
      pydantic==1.9.1
      deepspeed==0.8.3
      py-cpuinfo
      hjson
      psutil
      sounddevice
      spacy==3.7.5
    earlier:
      '2023-10-19': |
        tqdm
        rotary_embedding_torch
        transformers==4.31.0
        tokenizers
        inflect
        progressbar
        einops==0.4.1
        unidecode
        scipy
        librosa==0.9.1
        ffmpeg
        numpy
        numba
        torchaudio
        threadpoolctl
        llvmlite
        appdirs
        nbconvert==5.3.1
        tornado==4.2
        pydantic==1.9.1
        deepspeed==0.8.3
        py-cpuinfo
        hjson
        psutil
        sounddevice
  setup.py:
    changed: '2024-11-07'
    text: |
      from setuptools import setup

      setup(
          name='tortoise-tts',
          install_requires=['tqdm', 'rotary_embedding_torch', 'inflect', 'progressbar', 'einops', 'unidecode', 'scipy', 'librosa', 'transformers==4.31.0', 'tokenizers==0.14.0', 'scipy==1.13.1'],
          python_requires='>=3.6',
          packages=[],
      )
    earlier:
      '2022-05-31': |
        from setuptools import setup

        setup(
            name='TorToiSe',
            install_requires=['tqdm', 'rotary_embedding_torch', 'inflect', 'progressbar', 'einops', 'unidecode', 'scipy', 'librosa', 'transformers', 'tokenizers'],
            python_requires='>=3.6',
            packages=[],
        )
      '2023-10-18': |
        from setuptools import setup

        setup(
            name='tortoise-tts',
            install_requires=['tqdm', 'rotary_embedding_torch', 'inflect', 'progressbar', 'einops', 'unidecode', 'scipy', 'librosa', 'transformers==4.31.0', 'tokenizers'],
            python_requires='>=3.6',
            packages=[],
        )
