name: NVlabs/edm
commit: 008a4e5316c8
field: diffusion
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +pyspng
- +scipy.linalg
- +PIL.Image
own_modules:
- train
- generate
python: '3.8'
by_hand: '''numpy>=1.20'' ''click>=8.0'' ''pillow>=8.3.1'' ''scipy>=1.7.1'' ''torch==1.12.1.*'' psutil requests tqdm imageio
  ''imageio-ffmpeg>=0.4.3'' pyspng'
worked_on: 2022-10-31 2022-11-21 2023-01-31 2024-03-16
last_changed: '2024-03-16'
imports: PIL.Image click numpy psutil requests scipy.linalg torch.nn.functional tqdm
files:
  environment.yml:
    changed: '2022-10-31'
    text: |
      channels:
      - pytorch
      - nvidia
      dependencies:
      - python>=3.8, < 3.10
      - pip
      - numpy>=1.20
      - click>=8.0
      - pillow>=8.3.1
      - scipy>=1.7.1
      - pytorch=1.12.1
      - psutil
      - requests
      - tqdm
      - imageio
      - pip:
        - imageio-ffmpeg>=0.4.3
        - pyspng
