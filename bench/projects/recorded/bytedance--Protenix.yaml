name: bytedance/Protenix
commit: 3248f8e7e1c9
field: biology
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- molecule
- +biotite.structure.io.pdbx
- +pdbeccdutils.core
- +esm
- +ml_collections.config_dict
- +optree
- +wandb
own_modules:
- protenix.data.inference.infer_dataloader
- runner.dumper
by_hand: -r requirements.txt
worked_on: 2025-11-05 2025-11-12 2025-11-20 2025-11-27 2026-01-26 2026-02-04 2026-02-05 2026-02-06 2026-02-07 2026-02-09
  2026-02-13 2026-02-24 2026-02-25 2026-03-02 2026-03-03 2026-03-05 2026-03-06 2026-03-11 2026-03-12 2026-03-15 2026-03-16
  2026-03-17 2026-03-18 2026-03-19 2026-03-20 2026-03-23 2026-03-24 2026-04-03 2026-04-07 2026-04-08
last_changed: '2026-04-23'
imports: Bio.Data biotite.file biotite.structure.atoms biotite.structure.bonds biotite.structure.box biotite.structure.io.pdb
  biotite.structure.io.pdbx biotite.structure.molecules click esm gemmi ipywidgets joblib matplotlib.colors matplotlib.pyplot
  matplotlib.ticker ml_collections.config_dict networkx numpy optree packaging pandas pdbeccdutils.core py3Dmol rdkit.Chem.rdDistGeom
  rdkit.Chem.rdMolTransforms rdkit.Chem.rdchem requests.auth scipy.spatial.distance scipy.spatial.transform scipy.stats
  sklearn.neighbors torch.distributed torch.nn.functional torch.nn.parallel torch.nn.parameter torch.optim.lr_scheduler
  torch.utils.cpp_extension torch.utils.data tqdm.auto triton.language typing_extensions wandb yaml
readme: pip install pre-commit
files:
  requirements.txt:
    changed: '2026-03-18'
    text: |
      torch==2.7.1
      torchvision==0.22.1
      torchaudio==2.7.1
      cuequivariance-ops-torch-cu12==0.8.0
      cuequivariance-torch==0.8.0
      scipy>=1.9.0
      ml_collections==1.1.0
      tqdm==4.67.1
      pandas==2.3.1
      PyYAML==6.0.2
      matplotlib==3.10.5
      ipywidgets==8.1.7
      py3Dmol==2.5.2
      rdkit==2025.9.3
      biopython==1.85
      biotite==1.4.0
      modelcif==1.4
      gemmi==0.6.7
      pdbeccdutils==1.0.0
      fair-esm==2.0.0
      scikit-learn==1.7.1
      scikit-learn-extra==0.3.0
      deepspeed==0.17.5
      pydantic>=2.0.0
      triton==3.3.1
      optree==0.17.0
      protobuf==6.31.1
      icecream==2.1.7
      ipdb==0.13.13
      wandb==0.21.1
      numpy==2.4.1
      networkx>=3.4.2
    earlier:
      '2025-09-17': |
        torch==2.7.1
        torchvision==0.22.1
        torchaudio==2.7.1
        cuequivariance-ops-torch-cu12==0.6.1
        cuequivariance-torch==0.6.1
        scipy>=1.9.0
        ml_collections==1.1.0
        tqdm==4.67.1
        pandas==2.3.1
        dm-tree==0.1.9
        PyYAML==6.0.2
        matplotlib==3.10.5
        ipywidgets==8.1.7
        py3Dmol==2.5.2
        rdkit==2023.9.6
        biopython==1.85
        biotite==1.4.0
        modelcif==1.4
        gemmi==0.6.7
        pdbeccdutils==0.8.6
        fair-esm==2.0.0
        scikit-learn==1.7.1
        scikit-learn-extra==0.3.0
        deepspeed==0.17.5
        pydantic>=2.0.0
        triton==3.3.1
        optree==0.17.0
        protobuf==6.31.1
        icecream==2.1.7
        ipdb==0.13.13
        wandb==0.21.1
        posix_ipc==1.3.0
        numpy==1.26.4
  setup.py:
    changed: '2026-03-15'
    text: |
      from setuptools import setup

      setup(
          name='protenix',
          python_requires='>=3.11',
          install_requires=open("requirements.txt").read().splitlines(),
          packages=[],
      )
