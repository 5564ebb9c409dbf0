name: THUDM/ChatGLM-6B
commit: 401bf3a8a7dd
field: language
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- +sentencepiece
- +gradio
- +mdtex2html
- +accelerate
own_modules:
- utils
by_hand: -r requirements.txt
worked_on: 2023-03-13 2023-03-14 2023-03-15 2023-03-17 2023-03-19 2023-03-20 2023-03-21 2023-03-22 2023-03-23 2023-03-24
  2023-03-25 2023-03-26 2023-03-27 2023-03-28 2023-03-31 2023-04-01 2023-04-03 2023-04-06 2023-04-07 2023-04-09 2023-04-10
  2023-04-12 2023-04-13 2023-04-16 2023-04-17 2023-04-19 2023-04-28 2023-05-05 2023-05-08 2023-05-17
last_changed: '2024-06-27'
imports: datasets fastapi gradio huggingface_hub jieba mdtex2html nltk.translate.bleu_score numpy packaging rouge_chinese
  streamlit streamlit_chat torch.distributed torch.nn torch.utils.data.distributed tqdm.auto transformers.configuration_utils
  transformers.data.data_collator transformers.debug_utils transformers.deepspeed transformers.dependency_versions_check
  transformers.integrations transformers.modelcard transformers.modeling_utils transformers.models.auto.modeling_auto
  transformers.optimization transformers.pytorch_utils transformers.tokenization_utils_base transformers.trainer_callback
  transformers.trainer_pt_utils transformers.trainer_utils transformers.training_args transformers.utils.generic uvicorn
readme: |-
  pip install gradio
  pip install fastapi uvicorn
  pip install accelerate
files:
  requirements.txt:
    changed: '2023-04-07'
    text: |
      protobuf
      transformers==4.27.1
      cpm_kernels
      torch>=1.10
      gradio
      mdtex2html
      sentencepiece
      accelerate
