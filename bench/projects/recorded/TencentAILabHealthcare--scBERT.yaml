name: TencentAILabHealthcare/scBERT
commit: 262fd4b91f3f
field: biology
group: held-out
framework: torch
calls:
- torch_step
- torch_numpy
- single_cell
own_modules:
- performer_pytorch
- utils
python: '3.6'
by_hand: -r requirements.txt
worked_on: 2022-01-17 2022-06-23 2022-09-26 2022-09-30 2022-10-10 2023-12-06 2023-12-13
last_changed: '2023-12-13'
imports: anndata einops local_attention numpy pandas requests scanpy scipy.io sklearn.linear_model sklearn.metrics sklearn.model_selection
  torch.autograd.function torch.cuda.amp torch.distributed torch.multiprocessing torch.nn.functional torch.nn.modules.loss
  torch.nn.parallel torch.optim.lr_scheduler torch.utils.checkpoint torch.utils.data.distributed tqdm
files:
  requirements.txt:
    changed: '2023-12-06'
    text: |
      torch==1.8.1
      torchvision==0.9.1
      transformers==4.6.1
      scanpy==1.7.2
      scikit-learn==0.24.2
      scipy==1.5.4
      numpy==1.20
      pandas==1.1.5
      einops==0.6.0
      matplotlib<3.7
    earlier:
      '2022-01-17': |
        torch==1.8.1
        torchvision==0.9.1
        transformers==4.6.1
        scanpy==1.7.2
        scikit-learn==0.24.2
        scipy==1.5.4
        numpy==1.19.2
        pandas==1.1.5
