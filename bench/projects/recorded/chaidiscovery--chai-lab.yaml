name: chaidiscovery/chai-lab
commit: 66c38d1fe5c6
field: biology
group: tuning
framework: torch
calls:
- torch_step
- molecule
- numba
- +pandera.pandas
- +gemmi
own_modules:
- chai_lab.main
by_hand: -e .
worked_on: 2024-12-13 2024-12-15 2024-12-24 2025-01-22 2025-02-12 2025-02-14 2025-02-16 2025-02-18 2025-02-19 2025-02-24
  2025-03-10 2025-03-13 2025-03-18 2025-03-27 2025-03-28 2025-04-07 2025-04-08 2025-04-14 2025-04-30 2025-05-01 2025-05-25
  2025-06-02 2025-06-03 2025-06-17 2025-07-03 2025-09-05 2025-12-03 2026-03-23 2026-04-11 2026-06-30
last_changed: '2026-06-30'
package: chai_lab
imports: aiohttp antipickle attr beartype einops filelock gemmi ihm jaxtyping matplotlib modelcif numba numpy pandas pandera.pandas
  pandera.typing rdkit.Chem.rdDetermineBonds rdkit.Geometry rdkit.rdBase requests torch.nn.functional tqdm typer typing_extensions
  urllib3.exceptions
readme: pip install chai_lab==0.6.1
files:
  pyproject.toml:
    changed: '2025-03-18'
    text: |
      [project]
      name = "chai_lab"
      requires-python = ">=3.10"
      dynamic = ["dependencies"]
      version = "1.0.0"
      [build-system]
      requires = ["hatchling>=1.20", "hatch-requirements-txt"]
      build-backend = "hatchling.build"
      [tool.hatch.metadata.hooks.requirements_txt]
      files = ["requirements.in"]
  requirements.in:
    changed: '2026-06-30'
    text: |
      typer~=0.12
      matplotlib
      tqdm~=4.66
      typing-extensions
      gemmi~=0.7.5
      rdkit==2025.09.6
      biopython>=1.83
      antipickle==0.2.0
      tmtools>=0.0.3
      modelcif>=1.0
      numpy>=1.21
      pandas[parquet,gcp,aws]~=2.1
      pandera>=0.24
      numba>=0.59
      einops~=0.8
      jaxtyping>=0.2.25
      beartype>=0.18
      torch>=2.3.1
    earlier:
      '2025-09-05': |
        typer~=0.12
        matplotlib
        tqdm~=4.66
        typing-extensions
        gemmi~=0.6.3
        rdkit~=2024.9.5
        biopython>=1.83
        antipickle==0.2.0
        tmtools>=0.0.3
        modelcif>=1.0
        numpy~=1.21
        pandas[parquet,gcp,aws]~=2.1
        pandera>=0.24
        numba>=0.59
        einops~=0.8
        jaxtyping>=0.2.25
        beartype>=0.18
        torch>=2.3.1
