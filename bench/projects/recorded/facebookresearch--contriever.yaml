name: facebookresearch/contriever
commit: 39fb2201450c
field: language
group: held-out
framework: torch
calls:
- torch_numpy
- bert
- +beir.retrieval.evaluation
own_modules:
- train
by_hand: -r requirements.txt
worked_on: 2022-07-15 2022-07-16 2023-01-14 2023-04-07
last_changed: '2023-04-07'
imports: beir.datasets.data_loader beir.reranking.models beir.retrieval.evaluation beir.retrieval.search.dense beir.util
  faiss numpy.random regex torch.distributed torch.nn torch.utils.data torch.utils.tensorboard tqdm transformers
files:
  requirements.txt:
    changed: '2022-07-15'
    text: |
      torch==1.11.0
      transformers==4.18.0
      beir==1.0.0
