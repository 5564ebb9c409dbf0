name: Vision-CAIR/MiniGPT-4
commit: d94738a7626e
field: language
group: tuning
framework: torch
calls:
- lora_trainer
- vision
- +peft:prepare_model_for_int8_training
- +transformers.models.llama.modeling_llama:LLAMA_INPUTS_DOCSTRING
- +timm.models.hub
- +decord
- +webdataset
own_modules:
- train
- minigpt4.conversation.conversation
python: '3.9'
by_hand: torch==2.0.0 torchaudio torchvision huggingface-hub==0.18.0 matplotlib==3.7.0 psutil==5.9.4 iopath pyyaml==6.0
  regex==2022.10.31 tokenizers==0.13.2 tqdm==4.64.1 transformers==4.30.0 timm==0.6.13 webdataset==0.2.48 omegaconf==2.3.0
  opencv-python==4.7.0.72 decord==0.6.0 peft==0.2.0 sentence-transformers gradio==3.47.1 accelerate==0.20.3 bitsandbytes==0.37.0
  scikit-image visual-genome wandb
worked_on: 2023-04-16 2023-04-17 2023-04-18 2023-04-19 2023-04-23 2023-08-28 2023-08-29 2023-10-12 2023-10-13 2023-10-15
  2023-10-16 2023-10-17 2023-10-21 2023-10-22 2023-10-23 2023-10-25 2023-10-27 2023-10-29 2023-10-30 2023-10-31 2023-11-01
  2023-11-08
last_changed: '2024-09-02'
imports: PIL cv2 decord gradio iopath.common.download iopath.common.file_io matplotlib.collections matplotlib.patches
  matplotlib.pyplot nltk.translate.bleu_score numpy omegaconf pandas peft scipy.ndimage skimage.io timm.models.hub timm.models.layers
  timm.models.registry torch.backends.cudnn torch.cuda.amp torch.distributed torch.nn.functional torch.nn.parallel torch.utils.checkpoint
  torch.utils.data.dataloader torch.utils.data.dataset torch.utils.model_zoo torchvision.datasets.utils torchvision.transforms.functional
  tqdm transformers.activations transformers.file_utils transformers.modeling_outputs transformers.modeling_utils transformers.models.bert.configuration_bert
  transformers.models.llama.modeling_llama transformers.utils visual_genome vqa vqaEvaluation.vqaEval vqaTools.vqa wandb
  webdataset yaml
files:
  environment.yml:
    changed: '2023-10-30'
    text: |
      channels:
      - pytorch
      - defaults
      - anaconda
      dependencies:
      - python=3.9
      - cudatoolkit
      - pip
      - pip:
        - torch==2.0.0
        - torchaudio
        - torchvision
        - huggingface-hub==0.18.0
        - matplotlib==3.7.0
        - psutil==5.9.4
        - iopath
        - pyyaml==6.0
        - regex==2022.10.31
        - tokenizers==0.13.2
        - tqdm==4.64.1
        - transformers==4.30.0
        - timm==0.6.13
        - webdataset==0.2.48
        - omegaconf==2.3.0
        - opencv-python==4.7.0.72
        - decord==0.6.0
        - peft==0.2.0
        - sentence-transformers
        - gradio==3.47.1
        - accelerate==0.20.3
        - bitsandbytes==0.37.0
        - scikit-image
        - visual-genome
        - wandb
    earlier:
      '2023-04-17': |
        channels:
        - pytorch
        - defaults
        - anaconda
        dependencies:
        - python=3.9
        - cudatoolkit
        - pip
        - pytorch=1.12.1
        - pytorch-mutex=1.0=cuda
        - torchaudio=0.12.1
        - torchvision=0.13.1
        - pip:
          - accelerate==0.16.0
          - aiohttp==3.8.4
          - aiosignal==1.3.1
          - async-timeout==4.0.2
          - attrs==22.2.0
          - bitsandbytes==0.37.0
          - cchardet==2.1.7
          - chardet==5.1.0
          - contourpy==1.0.7
          - cycler==0.11.0
          - filelock==3.9.0
          - fonttools==4.38.0
          - frozenlist==1.3.3
          - huggingface-hub==0.13.4
          - importlib-resources==5.12.0
          - kiwisolver==1.4.4
          - matplotlib==3.7.0
          - multidict==6.0.4
          - openai==0.27.0
          - packaging==23.0
          - psutil==5.9.4
          - pycocotools==2.0.6
          - pyparsing==3.0.9
          - python-dateutil==2.8.2
          - pyyaml==6.0
          - regex==2022.10.31
          - tokenizers==0.13.2
          - tqdm==4.64.1
          - transformers==4.28.0
          - timm==0.6.13
          - spacy==3.5.1
          - webdataset==0.2.48
          - scikit-learn==1.2.2
          - scipy==1.10.1
          - yarl==1.8.2
          - zipp==3.14.0
          - omegaconf==2.3.0
          - opencv-python==4.7.0.72
          - iopath==0.1.10
          - decord==0.6.0
          - tenacity==8.2.2
          - peft
          - pycocoevalcap
          - sentence-transformers
          - umap-learn
          - notebook
          - gradio==3.24.1
          - gradio-client==0.0.8
          - wandb
