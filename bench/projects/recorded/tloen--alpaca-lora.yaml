name: tloen/alpaca-lora
commit: 8bb8579e403d
field: language
group: tuning
framework: torch
calls:
- trainer
- dataset
- +fire
- +gradio
by_hand: -r requirements.txt
left_out:
- github.com/huggingface/peft
worked_on: 2023-03-13 2023-03-14 2023-03-15 2023-03-16 2023-03-17 2023-03-18 2023-03-19 2023-03-20 2023-03-21 2023-03-22
  2023-03-23 2023-03-24 2023-03-27 2023-03-28 2023-03-29 2023-03-30 2023-04-04 2023-04-09 2023-04-13 2023-04-15
last_changed: '2023-04-18'
imports: bitsandbytes datasets fire gradio peft torch.nn transformers
files:
  requirements.txt:
    changed: '2023-04-15'
    text: |
      accelerate
      appdirs
      loralib
      bitsandbytes
      black
      black[jupyter]
      datasets
      fire
      transformers>=4.28.0
      sentencepiece
      gradio
