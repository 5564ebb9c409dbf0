name: artidoro/qlora
commit: 7f4e95a68dc0
field: language
group: tuning
framework: torch
calls:
- lora_trainer
- dataset
- +bitsandbytes
- +evaluate
- +wandb
own_modules:
- qlora
by_hand: -r requirements.txt
worked_on: 2023-05-11 2023-05-12 2023-05-22 2023-05-24 2023-05-25 2023-05-26 2023-05-28 2023-05-29 2023-05-30 2023-05-31
  2023-06-01 2023-06-03 2023-06-06 2023-06-07 2023-06-18 2023-06-22 2023-07-18 2023-07-19 2023-07-23
last_changed: '2023-07-23'
imports: bitsandbytes datasets evaluate numpy openai packaging.version pandas peft.tuners.lora ray shortuuid torch.nn.utils.rnn
  tqdm transformers.trainer_utils
files:
  requirements.txt:
    changed: '2023-07-19'
    text: |
      bitsandbytes==0.40.0
      transformers==4.31.0
      peft==0.4.0
      accelerate==0.21.0
      einops==0.6.1
      evaluate==0.4.0
      scikit-learn==1.2.2
      sentencepiece==0.1.99
      wandb==0.15.3
