name: mahmoodlab/CONCH
commit: 141cc09c7d4f
field: biology
group: held-out
framework: torch
calls:
- vit
- vision
- +transformers:PreTrainedTokenizerFast
own_modules:
- conch.open_clip_custom
python: '3.10'
by_hand: -e .
worked_on: 2024-03-19 2024-03-22 2024-03-23 2024-04-06 2024-08-09
last_changed: '2025-03-26'
package: conch
imports: PIL h5py huggingface_hub numpy sklearn.metrics timm.models.layers timm.models.vision_transformer torch.nn.functional
  torch.utils.checkpoint torch.utils.data torchvision.ops.misc torchvision.transforms tqdm transformers
readme: |-
  conda create python=3.10
  pip install -e .
files:
  pyproject.toml:
    changed: '2024-08-09'
    text: |
      [project]
      name = "conch"
      requires-python = ">=3.9"
      dependencies = ["torch>=2.0.1", "torchvision", "transformers", "tokenizers", "numpy", "scikit-learn", "timm>=0.9.8", "regex", "ftfy", "h5py", "pandas"]
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2024-03-19': |
        [project]
        name = "conch"
        requires-python = ">=3.9"
        dependencies = ["torch>=2.0.1", "torchvision", "transformers==4.31.0", "tokenizers>=0.12.1,<0.14", "numpy", "scikit-learn", "timm==0.9.8", "regex", "ftfy", "h5py", "pandas"]
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0"]
        build-backend = "setuptools.build_meta"
