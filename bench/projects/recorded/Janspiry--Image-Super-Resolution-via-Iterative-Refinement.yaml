name: Janspiry/Image-Super-Resolution-via-Iterative-Refinement
commit: 01d27a7cbfa8
field: diffusion
group: held-out
framework: torch
calls:
- torch_step
- vision
- opencv
- +tensorboardX
own_modules:
- sr
- data.LRHR_dataset
by_hand: -r requirement.txt
worked_on: 2021-07-28 2021-07-29 2021-07-30 2021-08-02 2021-08-03 2021-08-04 2021-08-06 2021-08-09 2021-08-16 2021-08-17
  2021-08-19 2021-08-20 2021-09-09 2021-09-13 2021-09-14 2021-09-17 2021-11-15 2021-11-18 2021-11-23 2022-01-12 2022-01-14
  2022-03-09 2022-04-26 2022-05-24
last_changed: '2022-12-23'
imports: PIL cv2 lmdb numpy tensorboardX torch.nn.functional torch.utils.data torchvision.transforms torchvision.utils
  tqdm
readme: pip install wandb
files:
  requirement.txt:
    changed: '2022-03-09'
    text: |
      torch>=1.6
      torchvision
      numpy
      pandas
      tqdm
      lmdb
      opencv-python
      pillow
      tensorboardx
      wandb
