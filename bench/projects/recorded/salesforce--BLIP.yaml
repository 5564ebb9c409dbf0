name: salesforce/BLIP
commit: 056a16943737
field: language
group: tuning
framework: torch
calls:
- bert
- vit
- vision
- +transformers.modeling_utils:apply_chunking_to_forward
- +fairscale.nn.checkpoint.checkpoint_activations
- +pycocotools.coco:COCO
own_modules:
- models.blip
- models.blip_vqa
- train_caption
by_hand: -r requirements.txt
worked_on: 2022-01-27 2022-01-28 2022-01-29 2022-02-03 2022-02-06 2022-02-11 2022-02-15 2022-02-27 2022-03-02 2022-03-26
last_changed: '2026-03-03'
imports: PIL cog cv2 decord fairscale.nn.checkpoint.checkpoint_activations numpy pycocoevalcap.eval pycocotools.coco ruamel_yaml
  timm.models.helpers timm.models.hub timm.models.layers timm.models.registry timm.models.vision_transformer torch.backends.cudnn
  torch.distributed torch.nn.functional torch.utils.checkpoint torch.utils.data torchvision.datasets.utils torchvision.transforms.functional
  transformers.activations transformers.file_utils transformers.modeling_outputs transformers.modeling_utils transformers.models.bert.configuration_bert
  transformers.utils
files:
  requirements.txt:
    changed: '2022-01-28'
    text: |
      timm==0.4.12
      transformers==4.15.0
      fairscale==0.4.4
      pycocoevalcap
