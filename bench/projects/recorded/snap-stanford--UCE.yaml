name: snap-stanford/UCE
commit: 8ead6e07af0c
field: biology
group: held-out
framework: torch
calls:
- torch_numpy
- single_cell
- +accelerate:Accelerator
own_modules:
- eval_single_anndata
by_hand: -r requirements.txt
worked_on: 2023-10-16 2023-10-17 2023-10-20 2023-10-30 2023-12-01 2023-12-03 2023-12-05 2023-12-06 2024-10-08 2024-11-14
  2024-11-19
last_changed: '2026-02-26'
imports: accelerate anndata cellxgene_census matplotlib.pyplot numpy pandas requests scanpy scipy.stats torch.nn.functional
  torch.optim torch.utils.data tqdm.auto
files:
  requirements.txt:
    changed: '2024-10-08'
    text: |
      numpy==1.26.4
      scipy==1.14.1
      pandas==2.2.2
      tqdm==4.66.5
      torch==2.1.1
      scanpy==1.10.2
      accelerate==0.24.0
      requests==2.25.1
      urllib3==1.26.6
    earlier:
      '2023-12-06': |
        numpy
        scipy
        pandas
        tqdm
        torch
        scanpy
        accelerate
        requests
        urllib3==1.26.6
