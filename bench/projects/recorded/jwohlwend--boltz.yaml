name: jwohlwend/boltz
commit: 832486dafed7
field: biology
group: tuning
framework: torch
calls:
- lightning
- molecule
- numba
- +fairscale.nn.checkpoint.checkpoint_activations
own_modules:
- boltz.main
by_hand: -e .
worked_on: 2025-06-13 2025-06-14 2025-06-15 2025-06-16 2025-06-17 2025-06-29 2025-06-30 2025-07-01 2025-07-02 2025-07-04
  2025-07-05 2025-07-06 2025-07-07 2025-07-09 2025-07-10 2025-07-11 2025-07-12 2025-07-14 2025-07-15 2025-07-16 2025-07-17
  2025-07-18 2025-08-03 2025-08-04 2025-08-06 2025-08-07 2025-08-08 2025-08-18 2025-08-24 2025-08-25
last_changed: '2025-09-01'
package: boltz
imports: Bio chembl_structure_pipeline.exclude_flag chembl_structure_pipeline.standardizer click einops.layers.torch einx
  fairscale.nn.checkpoint.checkpoint_activations gemmi hydra ihm mashumaro.mixins.dict matplotlib.pyplot mmcif modelcif.model
  numba numpy.random numpy.typing omegaconf p_tqdm pandas pdbeccdutils.core.component pytorch_lightning.callbacks.model_checkpoint
  pytorch_lightning.loggers pytorch_lightning.strategies pytorch_lightning.utilities.exceptions pytorch_lightning.utilities.types
  rdkit.Chem.Descriptors rdkit.Chem.MolStandardize rdkit.Chem.rdDistGeom rdkit.Chem.rdMolDescriptors rdkit.Chem.rdchem
  redis requests.auth scipy.optimize scipy.spatial.distance scipy.stats sklearn.neighbors torch._dynamo torch.multiprocessing
  torch.nn.functional torch.types torch.utils.data torchmetrics tqdm yaml
files:
  pyproject.toml:
    changed: '2025-07-15'
    text: |
      [project]
      name = "boltz"
      requires-python = ">=3.10,<3.13"
      dependencies = ["torch>=2.2", "numpy>=1.26,<2.0", "hydra-core==1.3.2", "pytorch-lightning==2.5.0", "rdkit>=2024.3.2", "dm-tree==0.1.8", "requests==2.32.3", "pandas>=2.2.2", "types-requests", "einops==0.8.0", "einx==0.3.0", "fairscale==0.4.13", "mashumaro==3.14", "modelcif==1.2", "wandb==0.18.7", "click==8.1.7", "pyyaml==6.0.2", "biopython==1.84", "scipy==1.13.1", "numba==0.61.0", "gemmi==0.6.5", "scikit-learn==1.6.1", "chembl_structure_pipeline==1.2.2"]
      optional-dependencies = {"lint" = ["ruff"], "test" = ["pytest", "requests"], "cuda" = ["cuequivariance_ops_cu12>=0.5.0", "cuequivariance_ops_torch_cu12>=0.5.0", "cuequivariance_torch>=0.5.0"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools >= 61.0"]
      build-backend = "setuptools.build_meta"
