name: meta-llama/llama3
commit: a0940f9cf706
field: language
group: tuning
framework: torch
calls:
- torch_step
- tiktoken
- +fairscale.nn.model_parallel.layers:ColumnParallelLinear
own_modules:
- example_chat_completion
by_hand: -r requirements.txt
worked_on: 2024-04-03 2024-04-05 2024-04-11 2024-04-14 2024-04-15 2024-04-23 2024-05-07 2024-05-14 2024-05-21
last_changed: '2025-01-26'
imports: fairscale.nn.model_parallel.initialize fairscale.nn.model_parallel.layers fire tiktoken.load torch.nn.functional
readme: pip install huggingface-hub
files:
  requirements.txt:
    changed: '2024-04-05'
    text: |
      torch
      fairscale
      fire
      tiktoken==0.4.0
      blobfile
  setup.py:
    changed: '2024-04-03'
    text: |
      from setuptools import setup

      setup(
          name='llama3',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
