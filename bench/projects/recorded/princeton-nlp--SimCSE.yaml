name: princeton-nlp/SimCSE
commit: 49fa580a8537
field: language
group: tuning
framework: torch
calls:
- bert_trainer
- dataset
own_modules:
- simcse
- train
by_hand: -r requirements.txt
worked_on: 2021-04-21 2021-04-23 2021-04-26 2021-04-28 2021-04-29 2021-04-30 2021-05-02 2021-05-03 2021-05-10 2021-05-11
  2021-05-12 2021-07-01 2021-08-12 2021-11-24 2022-01-14 2022-05-07 2022-06-26 2022-07-24 2022-08-29 2022-10-21 2023-09-22
last_changed: '2024-10-16'
imports: datasets filelock flask flask_cors gradio numpy packaging prettytable requests scipy.spatial.distance scipy.stats
  setuptools sklearn.linear_model sklearn.metrics.pairwise sklearn.model_selection sklearn.preprocessing torch.autograd
  torch.distributed torch.nn.functional torch.optim torch.utils.data.dataloader torch.utils.data.dataset torch.utils.data.distributed
  torch.utils.data.sampler tornado.httpserver tornado.ioloop tornado.wsgi tqdm transformers.activations transformers.data.data_collator
  transformers.file_utils transformers.modeling_outputs transformers.modeling_utils transformers.models.bert.modeling_bert
  transformers.models.roberta.modeling_roberta transformers.optimization transformers.tokenization_utils_base transformers.trainer
  transformers.trainer_callback transformers.trainer_pt_utils transformers.trainer_utils transformers.training_args transformers.utils
readme: |-
  pip install simcse
  pip install torch==1.7.1
files:
  requirements.txt:
    changed: '2022-06-26'
    text: |
      transformers==4.2.1
      scipy
      datasets
      pandas
      scikit-learn
      prettytable
      gradio
      torch
      setuptools
    earlier:
      '2021-05-10': |
        transformers==4.2.1
        scipy==1.5.4
        datasets==1.2.1
        pandas==1.1.5
        scikit-learn==0.24.0
        prettytable==2.1.0
        gradio
        torch
        setuptools==49.3.0
  setup.py:
    changed: '2021-05-12'
    text: |
      from setuptools import setup

      setup(
          name='simcse',
          install_requires=['tqdm', 'scikit-learn', 'scipy>=1.5.4,<1.6', 'transformers', 'torch', 'numpy>=1.19.5,<1.20', 'setuptools'],
          packages=[],
      )
