name: Lightning-AI/litgpt
commit: 26857050fe3f
field: language
group: tuning
framework: torch
calls:
- fabric
- +jsonargparse
- +lightning.fabric.utilities:ThroughputMonitor
own_modules:
- litgpt
- litgpt.__main__
by_hand: -e .
worked_on: 2025-09-09 2025-11-04 2025-11-07 2025-11-14 2025-11-15 2025-11-25 2025-11-26 2025-12-04 2025-12-16 2025-12-17
  2025-12-18 2026-01-14 2026-01-20 2026-01-23 2026-01-29 2026-02-06 2026-02-17 2026-02-20 2026-03-04 2026-03-19 2026-03-21
  2026-03-25 2026-04-07 2026-04-08 2026-04-10 2026-04-16 2026-05-28 2026-06-23 2026-06-24 2026-06-29
last_changed: '2026-06-29'
package: litgpt
imports: jsonargparse kernels lightning.fabric.accelerators.accelerator lightning.fabric.loggers lightning.fabric.plugins.collectives.torch_collective
  lightning.fabric.plugins.environments.cluster_environment lightning.fabric.plugins.io.checkpoint_io lightning.fabric.plugins.precision
  lightning.fabric.strategies.launchers.subprocess_script lightning.fabric.strategies.parallel lightning.fabric.strategies.strategy
  lightning.fabric.strategies.xla_fsdp lightning.fabric.utilities.distributed lightning.fabric.utilities.imports lightning.fabric.utilities.init
  lightning.fabric.utilities.load lightning.fabric.utilities.rank_zero lightning.fabric.utilities.seed lightning.fabric.utilities.throughput
  lightning.fabric.utilities.types lightning.pytorch.cli lightning.pytorch.loggers lightning_utilities.core.imports lightning_utilities.core.rank_zero
  numpy packaging psutil safetensors.torch torch._dynamo.config torch._inductor.config torch.distributed torch.nn.functional
  torch.optim torch.serialization torch.utils._device torch.utils.data torch_xla.core.xla_model torchmetrics.aggregation
  tqdm typing_extensions yaml
files:
  pyproject.toml:
    changed: '2026-06-29'
    text: |
      [project]
      name = "litgpt"
      requires-python = ">=3.10"
      dependencies = ["huggingface-hub>=0.30,<1.4", "jsonargparse[signatures]>=4.37,<=4.41; python_version>='3.10'", "lightning>=2.6.1", "psutil==7.2.2", "safetensors>=0.4.3", "tokenizers>=0.21", "torch>=2.7", "tqdm>4.66"]
      optional-dependencies = {"compiler" = ["lightning-thunder>=0.2.dev20250119; python_version>='3.10' and sys_platform=='linux'"], "extra" = ["bitsandbytes>=0.42,<0.43; sys_platform=='darwin'", "bitsandbytes>=0.45.2,<0.50; sys_platform=='linux' or sys_platform=='win32'", "datasets>=2.18,<4", "huggingface-hub[hf-transfer]>=0.21", "litdata==0.2.59", "litlogger>=0.1.7", "litserve>0.2", "lm-eval>=0.4.2,<0.4.9.1", "pandas>=1.9", "pyarrow>=15.0.2", "requests>=2.31", "sentencepiece>=0.2", "tensorboard>=2.14", "torchmetrics>=1.3.1", "transformers>=4.51.3,<4.57", "uvloop>=0.2; sys_platform!='win32'", "zstandard>=0.22"], "test" = ["einops>=0.7", "protobuf>=4.23.4", "pytest>=8.1.1", "pytest-benchmark>=5.1", "pytest-dependency>=0.6", "pytest-rerunfailures>=14", "pytest-timeout>=2.3.1"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=68.2.2", "wheel>=0.41.2"]
      build-backend = "setuptools.build_meta"
