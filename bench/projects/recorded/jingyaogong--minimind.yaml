name: jingyaogong/minimind
commit: d65ef2c00ebc
field: language
group: tuning
framework: torch
calls:
- torch_numpy
- causal_lm
- dataset
- +tokenizers
own_modules:
- model.model_minimind
- dataset.lm_dataset
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2026-01-04 2026-01-05 2026-01-07 2026-01-13 2026-01-14 2026-01-15 2026-01-17 2026-01-18 2026-01-30 2026-02-05
  2026-02-06 2026-03-24 2026-03-26 2026-03-27 2026-03-31 2026-04-02 2026-04-09 2026-04-19 2026-04-21 2026-04-27 2026-05-03
  2026-05-06 2026-05-07 2026-05-16 2026-05-19 2026-05-31 2026-06-01 2026-06-28 2026-07-21 2026-07-23
last_changed: '2026-08-21'
imports: datasets fastapi.responses numpy openai pydantic requests streamlit tokenizers torch.distributed torch.nn.functional
  torch.nn.parallel torch.nn.utils torch.optim.lr_scheduler torch.utils.data transformers.activations transformers.modeling_outputs
  uvicorn
readme: |-
  pip install streamlit
  pip install -e .
files:
  requirements.txt:
    changed: '2026-05-16'
    text: |
      datasets==3.6.0
      datasketch==1.6.4
      Flask==3.0.3
      Flask_Cors==4.0.0
      jieba==0.42.1
      jsonlines==4.0.0
      marshmallow==3.22.0
      ngrok==1.4.0
      nltk==3.8
      numpy==1.26.4
      openai==1.59.6
      psutil==5.9.8
      pydantic==2.11.5
      rich==13.7.1
      scikit_learn==1.5.1
      sentence_transformers==2.3.1
      simhash==2.1.2
      tiktoken==0.10.0
      transformers==4.57.6
      jinja2==3.1.2
      jsonlines==4.0.0
      trl==0.13.0
      ujson==5.1.0
      wandb==0.18.3
      streamlit==1.50.0
      einops==0.8.1
      swanlab==0.7.11
      modelscope==1.37.0
    earlier:
      '2025-10-30': |
        datasets==3.6.0
        datasketch==1.6.4
        Flask==3.0.3
        Flask_Cors==4.0.0
        jieba==0.42.1
        jsonlines==4.0.0
        marshmallow==3.22.0
        matplotlib==3.10.0
        ngrok==1.4.0
        nltk==3.8
        numpy==1.26.4
        openai==1.59.6
        peft==0.7.1
        psutil==5.9.8
        pydantic==2.11.5
        rich==13.7.1
        scikit_learn==1.5.1
        sentence_transformers==2.3.1
        simhash==2.1.2
        tiktoken==0.10.0
        transformers==4.57.1
        jinja2==3.1.2
        jsonlines==4.0.0
        trl==0.13.0
        ujson==5.1.0
        wandb==0.18.3
        streamlit==1.50.0
        einops==0.8.1
        swanlab==0.6.8
        torch==2.6.0
        torchvision==0.21.0
