name: lucidrains/enformer-pytorch
commit: 5a5974d2821c
field: biology
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +transformers:PreTrainedModel
- +polars
- +pyfaidx
- +torchmetrics
own_modules:
- enformer_pytorch
by_hand: -e .
worked_on: 2022-02-21 2022-02-22 2022-02-23 2022-02-24 2022-02-26 2022-04-15 2022-06-01 2022-06-02 2022-06-12 2022-07-31
  2022-08-23 2022-12-21 2023-01-13 2023-01-29 2023-01-31 2023-02-09 2023-02-11 2023-02-21 2023-04-05 2023-05-14 2023-05-29
  2023-06-20 2023-09-27 2023-09-28 2023-10-11 2023-11-01 2023-11-03 2023-12-15 2024-10-07 2024-10-09
last_changed: '2024-10-09'
imports: discrete_key_value_bottleneck_pytorch einops.layers.torch numpy polars pyfaidx torch.distributed torch.nn.functional
  torch.utils.checkpoint torch.utils.data torchmetrics transformers
readme: |-
  pip install enformer-pytorch
  pip install enformer-pytorch>=0.5
files:
  setup.py:
    changed: '2024-10-09'
    text: |
      from setuptools import setup

      setup(
          name='enformer-pytorch',
          install_requires=['discrete-key-value-bottleneck-pytorch>=0.0.8', 'einops>=0.3', 'numpy', 'torch>=1.6', 'torchmetrics', 'polars', 'pyfaidx', 'pyyaml', 'transformers[torch]'],
          packages=[],
      )
    earlier:
      '2022-08-23': |
        from setuptools import setup

        setup(
            name='enformer-pytorch',
            install_requires=['discrete-key-value-bottleneck-pytorch', 'einops>=0.3', 'numpy', 'torch>=1.6', 'torchmetrics', 'polars', 'pyfaidx', 'pyyaml', 'transformers'],
            packages=[],
        )
      '2023-12-15': |
        from setuptools import setup

        setup(
            name='enformer-pytorch',
            install_requires=['discrete-key-value-bottleneck-pytorch>=0.0.8', 'einops>=0.3', 'numpy', 'torch>=1.6', 'torchmetrics', 'polars', 'pyfaidx', 'pyyaml', 'transformers[torch]'],
            packages=[],
        )
