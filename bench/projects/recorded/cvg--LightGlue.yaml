name: cvg/LightGlue
commit: 1fd587b6f5a7
field: 3D
group: tuning
framework: torch
calls:
- torch_numpy
- vision
- opencv
- +kornia.feature
- +matplotlib.pyplot
own_modules:
- lightglue
by_hand: -e .
worked_on: 2023-06-26 2023-07-04 2023-07-11 2023-07-20 2023-08-31 2023-09-27 2023-09-28 2023-10-11 2023-10-19 2023-11-21
  2024-01-23 2024-01-24 2024-02-16 2024-04-16 2025-06-05 2025-07-05
last_changed: '2025-07-05'
package: lightglue
imports: cv2 kornia.color kornia.feature matplotlib.patheffects matplotlib.pyplot numpy packaging torch._dynamo torch.nn.functional
  torch.nn.modules.utils torchvision.models
readme: |-
  pip install transformers
  pip install -e .
files:
  pyproject.toml:
    changed: '2024-02-16'
    text: |
      [project]
      name = "lightglue"
      requires-python = ">=3.6"
      optional-dependencies = {"dev" = ["black==23.12.1", "flake8", "isort"]}
      dynamic = ["dependencies"]
      version = "1.0.0"
      [tool.setuptools.dynamic]
      dependencies = {"file" = ["requirements.txt"]}
    earlier:
      '2023-10-11': |
        [project]
        name = "lightglue"
        requires-python = ">=3.6"
        optional-dependencies = {"dev" = ["black", "flake8", "isort"]}
        dynamic = ["dependencies"]
        version = "1.0.0"
        [tool.setuptools.dynamic]
        dependencies = {"file" = ["requirements.txt"]}
  requirements.txt:
    changed: '2023-07-11'
    text: |
      torch>=1.9.1
      torchvision>=0.3
      numpy
      opencv-python
      matplotlib
      kornia>=0.6.11
