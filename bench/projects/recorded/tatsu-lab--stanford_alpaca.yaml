name: tatsu-lab/stanford_alpaca
commit: 761dc5bfbdee
field: language
group: tuning
framework: torch
calls:
- trainer
- +openai:openai_object
- +rouge_score.rouge_scorer
own_modules:
- train
python: '3.10'
by_hand: -r requirements.txt
worked_on: 2023-03-13 2023-03-15 2023-03-16 2023-04-13 2023-04-15
last_changed: '2023-05-30'
imports: fire numpy openai rouge_score torch.utils.data tqdm transformers
readme: pip install deepspeed
files:
  requirements.txt:
    changed: '2023-04-15'
    text: |
      numpy
      rouge_score
      fire
      openai
      transformers>=4.28.1
      torch
      sentencepiece
      tokenizers>=0.13.3
      wandb
