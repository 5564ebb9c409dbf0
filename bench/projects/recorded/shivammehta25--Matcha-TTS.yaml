name: shivammehta25/Matcha-TTS
commit: 108906c603fa
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- fabric
- hydra
- mel
- +diffusers.models.attention
- +conformer
- +phonemizer
own_modules:
- matcha.models.matcha_tts
python: '3.10'
by_hand: -e .
worked_on: 2023-09-16 2023-09-17 2023-09-18 2023-09-20 2023-09-21 2023-09-23 2023-09-24 2023-09-26 2023-12-01 2023-12-04
  2023-12-05 2023-12-06 2024-01-12 2024-05-24 2024-05-25 2024-05-27 2024-08-09 2024-10-02 2024-10-03 2024-11-14 2024-12-02
last_changed: '2024-12-02'
imports: conformer diffusers.models.activations diffusers.models.attention diffusers.models.attention_processor diffusers.models.lora
  diffusers.utils.torch_utils einops gdown gradio hydra.core.hydra_config inflect librosa.filters librosa.util lightning.pytorch.loggers
  lightning.pytorch.utilities matplotlib.pylab matplotlib.pyplot numpy omegaconf onnxruntime phonemizer rich.prompt rich.syntax
  rich.tree rootutils scipy.io.wavfile soundfile torch.hub torch.nn.functional torch.nn.utils torch.utils.data.dataloader
  torchaudio tqdm.auto unidecode wget
readme: |-
  conda create python=3.10
  pip install matcha-tts
  pip install onnx
  pip install onnxruntime
  pip install -e .
files:
  pyproject.toml:
    changed: '2023-09-16'
    text: |
      [build-system]
      requires = ["setuptools", "wheel", "cython==0.29.35", "numpy==1.24.3", "packaging"]
  requirements.txt:
    changed: '2024-08-09'
    text: |
      torch>=2.0.0
      torchvision>=0.15.0
      lightning>=2.0.0
      torchmetrics>=0.11.4
      hydra-core==1.3.2
      hydra-colorlog==1.2.0
      hydra-optuna-sweeper==1.2.0
      rootutils
      pre-commit
      rich
      pytest
      phonemizer
      tensorboard
      librosa
      Cython
      numpy
      einops
      inflect
      Unidecode
      scipy
      torchaudio
      matplotlib
      pandas
      conformer==0.3.2
      diffusers
      notebook
      ipywidgets
      gradio==3.43.2
      gdown
      wget
      seaborn
    earlier:
      '2023-12-01': |
        torch>=2.0.0
        torchvision>=0.15.0
        lightning>=2.0.0
        torchmetrics>=0.11.4
        hydra-core==1.3.2
        hydra-colorlog==1.2.0
        hydra-optuna-sweeper==1.2.0
        rootutils
        pre-commit
        rich
        pytest
        phonemizer
        tensorboard
        librosa
        Cython
        numpy
        einops
        inflect
        Unidecode
        scipy
        torchaudio
        matplotlib
        pandas
        conformer==0.3.2
        diffusers==0.21.3
        notebook
        ipywidgets
        gradio
        gdown
        wget
        seaborn
        piper_phonemize
  setup.py:
    changed: '2024-10-02'
    text: |
      from setuptools import setup

      setup(
          name='matcha.utils.monotonic_align.core',
          install_requires=open("requirements.txt").read().splitlines(),
          python_requires='>=3.9.0',
          packages=[],
      )
    earlier:
      '2023-09-17': |
        from setuptools import setup

        setup(
            name='matcha.utils.monotonic_align.core',
            install_requires=open("requirements.txt").read().splitlines(),
            python_requires='>=3.9.0',
            packages=[],
        )
      '2024-05-27': |
        from setuptools import setup

        setup(
            name='matcha.utils.monotonic_align.core',
            install_requires=open("requirements.txt").read().splitlines(),
            python_requires='>=3.9.0',
            packages=[],
        )
