name: TaoRuijie/ECAPA-TDNN
commit: 4904fda6c5da
field: speech
group: held-out
framework: torch
calls:
- torch_step
- torch_numpy
- torch_mel
- +soundfile
own_modules:
- ECAPAModel
- dataLoader
python: '3.7'
by_hand: -r requirements.txt
left_out:
- download.pytorch.org/whl/torch_stable.html
worked_on: 2021-10-25 2021-10-27 2021-12-04 2022-03-30
last_changed: '2023-05-29'
imports: scipy sklearn torch.nn.functional
readme: conda create python=3.7
files:
  requirements.txt:
    changed: '2021-10-25'
    text: |
      torch==1.7.1+cu110 torchvision==0.8.2+cu110 torchaudio==0.7.2
      numpy
      scipy
      scikit-learn
      tqdm
      torchvision
      soundfile
