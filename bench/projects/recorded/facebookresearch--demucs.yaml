name: facebookresearch/demucs
commit: e976d93ecc38
field: speech
group: tuning
framework: torch
calls:
- torch_numpy
- torch_mel
- hydra
- +dora
- +julius
- +lameenc
- +openunmix.filtering
own_modules:
- demucs.separate
- demucs.train
python: '3.9'
by_hand: -r requirements.txt -e .
worked_on: 2022-01-17 2022-02-14 2022-02-24 2022-03-25 2022-03-27 2022-04-04 2022-07-10 2022-07-19 2022-07-26 2022-07-28
  2022-08-04 2022-08-09 2022-08-17 2022-08-29 2022-09-29 2022-10-27 2022-11-16 2022-11-21 2022-12-07 2023-01-26 2023-02-22
  2023-04-24 2023-05-08 2023-05-23 2023-05-24 2023-05-31 2023-06-02 2023-07-31 2023-09-22 2023-11-16
last_changed: '2023-11-16'
imports: dora.log dora.utils einops hydra.core.global_hydra julius lameenc librosa.beat librosa.feature musdb museval
  numpy omegaconf openunmix.filtering torch.nn.functional torch.nn.parallel.distributed torch.utils.data.distributed torchaudio
  tqdm treetable yaml
readme: pip install -e .
files:
  environment-cpu.yml:
    changed: '2023-05-23'
    text: |
      channels:
      - pytorch
      - conda-forge
      dependencies:
      - python>=3.8,<3.10
      - ffmpeg>=4.2
      - pytorch>=1.8.1
      - torchaudio>=0.8
      - tqdm>=4.36
      - pip
      - pip:
        - diffq>=0.2
        - dora-search
        - einops
        - hydra-colorlog>=1.1
        - hydra-core>=1.1
        - julius>=0.2.3
        - lameenc>=1.2
        - openunmix
        - musdb>=0.4.0
        - museval>=0.4.0
        - soundfile
        - submitit
        - treetable>=0.2.3
    earlier:
      '2021-11-15': |
        channels:
        - pytorch
        - conda-forge
        dependencies:
        - python>=3.7,<3.10
        - ffmpeg>=4.2
        - pytorch>=1.8.1
        - torchaudio>=0.8
        - tqdm>=4.36
        - pip
        - pip:
          - diffq>=0.2
          - dora-search
          - hydra-colorlog>=1.1
          - hydra-core>=1.1
          - julius>=0.2.3
          - lameenc>=1.2
          - openunmix
          - musdb>=0.4.0
          - museval>=0.4.0
          - soundfile
          - submitit
          - treetable>=0.2.3
      '2022-10-27': |
        channels:
        - pytorch
        - conda-forge
        dependencies:
        - python>=3.7,<3.10
        - ffmpeg>=4.2
        - pytorch>=1.8.1
        - torchaudio>=0.8
        - tqdm>=4.36
        - pip
        - pip:
          - diffq>=0.2
          - dora-search
          - einops
          - hydra-colorlog>=1.1
          - hydra-core>=1.1
          - julius>=0.2.3
          - lameenc>=1.2
          - openunmix
          - musdb>=0.4.0
          - museval>=0.4.0
          - soundfile
          - submitit
          - treetable>=0.2.3
  environment-cuda.yml:
    changed: '2023-05-23'
    text: |
      channels:
      - pytorch
      - conda-forge
      dependencies:
      - python>=3.8,<3.10
      - ffmpeg>=4.2
      - pytorch>=1.8.1
      - torchaudio>=0.8
      - cudatoolkit>=10
      - tqdm>=4.36
      - pip
      - pip:
        - diffq>=0.2
        - dora-search
        - einops
        - hydra-colorlog>=1.1
        - hydra-core>=1.1
        - julius>=0.2.3
        - lameenc>=1.2
        - openunmix
        - musdb>=0.4.0
        - museval>=0.4.0
        - soundfile
        - submitit
        - treetable>=0.2.3
    earlier:
      '2021-12-02': |
        channels:
        - pytorch
        - conda-forge
        dependencies:
        - python>=3.7,<3.9
        - ffmpeg>=4.2
        - pytorch>=1.8.1
        - cudatoolkit>=10
        - torchaudio>=0.8
        - tqdm>=4.36
        - pip
        - pip:
          - dora-search
          - diffq>=0.2.0
          - julius>=0.2.3
          - lameenc>=1.2
          - musdb>=0.4.0
          - museval>=0.4.0
          - soundfile
          - treetable>=0.2.3
      '2022-10-27': |
        channels:
        - pytorch
        - conda-forge
        dependencies:
        - python>=3.7,<3.10
        - ffmpeg>=4.2
        - pytorch>=1.8.1
        - torchaudio>=0.8
        - cudatoolkit>=10
        - tqdm>=4.36
        - pip
        - pip:
          - diffq>=0.2
          - dora-search
          - einops
          - hydra-colorlog>=1.1
          - hydra-core>=1.1
          - julius>=0.2.3
          - lameenc>=1.2
          - openunmix
          - musdb>=0.4.0
          - museval>=0.4.0
          - soundfile
          - submitit
          - treetable>=0.2.3
  requirements.txt:
    changed: '2023-11-16'
    text: |
      dora-search>=0.1.12
      diffq>=0.2.1
      einops
      flake8
      hydra-colorlog>=1.1
      hydra-core>=1.1
      julius>=0.2.3
      lameenc>=1.2
      museval
      mypy
      openunmix
      pyyaml
      submitit
      torch>=1.8.1
      torchaudio>=0.8,<2.1
      tqdm
      treetable
      soundfile>=0.10.3;sys_platform=="win32"
    earlier:
      '2021-11-08': |
        dora-search
        diffq>=0.2.1
        flake8
        hydra-colorlog>=1.1
        hydra-core>=1.1
        julius>=0.2.3
        lameenc>=1.2
        museval
        mypy
        openunmix
        pyyaml
        submitit
        torch>=1.8.1
        torchaudio>=0.8
        tqdm
        treetable
      '2022-10-27': |
        dora-search
        diffq>=0.2.1
        einops
        flake8
        hydra-colorlog>=1.1
        hydra-core>=1.1
        julius>=0.2.3
        lameenc>=1.2
        museval
        mypy
        openunmix
        pyyaml
        submitit
        torch>=1.8.1
        torchaudio>=0.8
        tqdm
        treetable
        soundfile>=0.10.3;sys_platform=="win32"
      '2023-05-23': |
        dora-search>=0.1.12
        diffq>=0.2.1
        einops
        flake8
        hydra-colorlog>=1.1
        hydra-core>=1.1
        julius>=0.2.3
        lameenc>=1.2
        museval
        mypy
        openunmix
        pyyaml
        submitit
        torch>=1.8.1
        torchaudio>=0.8
        tqdm
        treetable
        soundfile>=0.10.3;sys_platform=="win32"
  setup.py:
    changed: '2023-05-23'
    text: |
      from setuptools import setup

      setup(
          name='demucs',
          python_requires='>=3.8.0',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
    earlier:
      '2021-11-08': |
        from setuptools import setup

        setup(
            name='demucs',
            python_requires='>=3.7.0',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
      '2023-01-26': |
        from setuptools import setup

        setup(
            name='demucs',
            python_requires='>=3.7.0',
            install_requires=open("requirements.txt").read().splitlines(),
            packages=[],
        )
