name: mit-han-lab/streaming-llm
commit: 2e5042606d69
field: language
group: held-out
framework: torch
calls:
- torch_step
- causal_lm
- +transformers.models.llama.modeling_llama:LlamaAttention
own_modules:
- examples.run_streaming_llama
- streaming_llm.pos_shift.modify_llama
python: '3.8'
by_hand: torch torchvision torchaudio transformers==4.33.0 accelerate datasets evaluate wandb scikit-learn scipy sentencepiece
  -e .
worked_on: 2023-10-02 2023-10-05
last_changed: '2024-07-11'
imports: torch.nn.functional torch.utils.checkpoint transformers.models.falcon.modeling_falcon transformers.models.gpt_neox.modeling_gpt_neox
  transformers.models.llama.modeling_llama
readme: |-
  conda create python=3.8
  pip install torch torchvision torchaudio
  pip install transformers==4.33.0 accelerate datasets evaluate wandb scikit-learn scipy sentencepiece
  pip install -e .
files:
  setup.py:
    changed: '2023-10-02'
    text: |
      from setuptools import setup

      setup(
          name='streaming_llm',
          packages=[],
      )
