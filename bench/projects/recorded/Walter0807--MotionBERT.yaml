name: Walter0807/MotionBERT
commit: dccfe7b14a7f
field: 3D
group: held-out
framework: torch
calls:
- torch_step
- torch_numpy
- +tensorboardX
own_modules:
- train
python: '3.7'
by_hand: torch torchvision torchaudio -r requirements.txt
worked_on: 2022-11-06 2023-03-26 2023-04-13 2023-08-20 2023-10-25
last_changed: '2025-01-03'
imports: PIL cv2 easydict human_body_prior.body_model.body_model imageio ipdb matplotlib.pyplot mpl_toolkits.mplot3d numpy
  pandas prettytable pytorch_metric_learning scipy.optimize smplx.lbs smplx.utils tensorboardX torch.nn.functional torch.optim.lr_scheduler
  torch.utils.data tqdm yaml
readme: conda create python=3.7
files:
  requirements.txt:
    changed: '2023-04-13'
    text: |
      tensorboardX
      tqdm
      easydict
      prettytable
      chumpy
      opencv-python
      imageio-ffmpeg
      matplotlib==3.1.1
      roma
      ipdb
      pytorch-metric-learning
      smplx[all]
    earlier:
      '2022-11-06': |
        tensorboardX
        tqdm
        easydict
        prettytable
        chumpy
        pytorch-metric-learning
        smplx[all]
