name: OATML-Markslab/EVE
commit: 460d70efeeed
field: biology
group: held-out
framework: torch
calls:
- torch_step
- torch_numpy
- +sklearn.model_selection
- +pandas
own_modules:
- train_VAE
python: '3.7'
by_hand: '''torch==1.7.*'' ''scikit-learn==0.24.1.*'' ''numpy==1.20.1.*'' ''pandas==1.2.4.*'' ''scipy==1.6.2.*'' tqdm
  matplotlib seaborn'
worked_on: 2021-04-29 2021-08-27 2021-12-16 2022-01-11
last_changed: '2022-01-11'
imports: matplotlib.pyplot numpy pandas scipy.special sklearn.metrics sklearn.model_selection torch.backends.cudnn torch.nn.functional
  torch.optim tqdm
files:
  protein_env.yml:
    changed: '2021-04-29'
    text: |
      channels:
      - pytorch
      - anaconda
      - defaults
      dependencies:
      - python=3.7
      - pytorch=1.7
      - cudatoolkit=11.0
      - scikit-learn=0.24.1
      - numpy=1.20.1
      - pandas=1.2.4
      - scipy=1.6.2
      - tqdm
      - matplotlib
      - seaborn
