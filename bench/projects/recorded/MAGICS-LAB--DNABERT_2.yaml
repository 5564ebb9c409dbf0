name: MAGICS-LAB/DNABERT_2
commit: d87d29f5570f
field: biology
group: tuning
framework: torch
calls:
- bert_trainer
- lora_trainer
- +sklearn.metrics
own_modules:
- finetune.train
python: '3.8'
by_hand: -r requirements.txt
worked_on: 2023-06-26 2023-07-15 2023-08-09 2023-09-01 2024-04-30 2024-08-21
last_changed: '2025-08-14'
imports: numpy peft sklearn torch.utils.data transformers.models.bert.configuration_bert
readme: conda create python=3.8
files:
  requirements.txt:
    changed: '2024-04-30'
    text: |
      einops==0.6.1
      transformers==4.29.2
      peft==0.3.0
      omegaconf==2.3.0
      torch==1.13.1
      evaluate==0.4.0
      accelerate==0.20.3
      scikit-learn==1.2.2
    earlier:
      '2023-09-01': |
        einops
        transformers==4.29.2
        peft
        omegaconf
        torch
        evaluate
        accelerate
