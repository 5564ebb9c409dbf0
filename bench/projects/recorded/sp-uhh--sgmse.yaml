name: sp-uhh/sgmse
commit: ae690e8c046a
field: speech
group: held-out
framework: torch
calls:
- lightning
- audio_file
- +pesq
- +torch_pesq
own_modules:
- sgmse.model
- sgmse.data_module
python: '3.11'
by_hand: -r requirements.txt
worked_on: 2022-07-08 2022-07-11 2022-07-12 2022-07-15 2022-07-18 2022-08-02 2022-08-05 2022-08-10 2022-08-19 2022-09-06
  2022-09-12 2022-10-04 2022-10-05 2022-11-01 2023-07-03 2023-09-27 2023-12-08 2024-02-04 2024-06-14 2024-06-16 2024-06-17
  2024-06-18 2024-06-22 2024-07-03 2024-07-10 2024-07-18 2024-08-01 2024-10-10 2025-02-21 2025-07-16
last_changed: '2026-02-01'
package: sgmse
imports: librosa.core numpy pandas pesq pyroomacoustics pystoi pytorch_lightning.callbacks pytorch_lightning.loggers scipy.signal
  scipy.stats soundfile torch.autograd torch.distributed torch.nn.functional torch.nn.modules.batchnorm torch.utils.cpp_extension
  torch.utils.data torch_ema torch_pesq torchaudio tqdm wandb
files:
  pyproject.toml:
    changed: '2025-07-16'
    text: |
      [project]
      name = "sgmse"
      requires-python = ">=3.11"
      dependencies = ["gdown", "h5py", "ipympl", "librosa", "ninja", "numpy<2.0", "pandas", "pesq", "Pillow", "protobuf", "pyarrow", "pyroomacoustics", "pystoi", "pytorch-lightning", "scipy", "sdeint", "setuptools", "seaborn", "torch", "torch-ema", "torch-pesq", "torchaudio", "torchvision", "torchinfo", "torchsde", "tqdm", "wandb"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0", "wheel"]
      build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2024-10-10'
    text: |
      gdown
      h5py
      ipympl
      librosa
      ninja
      numpy<2.0
      pandas
      pesq
      pillow
      protobuf
      pyarrow
      pyroomacoustics
      pystoi
      pytorch-lightning
      scipy
      sdeint
      setuptools
      seaborn
      torch
      torch-ema
      torch-pesq
      torchaudio
      torchvision
      torchinfo
      torchsde
      tqdm
      wandb
    earlier:
      '2022-09-12': |
        h5py==3.6.0
        ipympl==0.8.8
        ipywidgets==7.6.5
        jupyter==1.0.0
        jupyter-client==6.1.12
        jupyter-console==6.4.0
        jupyter-core==4.7.1
        jupyterlab-pygments==0.1.2
        jupyterlab-widgets==1.0.2
        librosa==0.9.1
        Ninja==1.10.2.3
        numpy==1.22.2
        pandas==1.4.0
        pesq==0.0.4
        Pillow==9.0.1
        protobuf==3.19.4
        pyroomacoustics==0.6.0
        pystoi==0.3.3
        pytorch-lightning==1.6.5
        scipy==1.8.0
        sdeint==0.2.4
        setuptools==59.5.0
        seaborn==0.11.2
        torch==1.12.0
        torch-ema==0.3
        torchaudio==0.12.0
        torchvision==0.13.0
        torchinfo==1.6.3
        torchsde==0.2.5
        tqdm==4.63.0
        wandb==0.12.11
      '2024-02-04': |
        h5py
        ipympl
        librosa
        ninja
        numpy
        pandas
        pesq
        pillow
        protobuf
        pyarrow
        pyroomacoustics
        pystoi
        pytorch-lightning
        scipy
        sdeint
        setuptools
        seaborn
        torch
        torch-ema
        torchaudio
        torchvision
        torchinfo
        torchsde
        tqdm
        wandb
