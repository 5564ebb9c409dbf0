name: chemprop/chemprop
commit: 9a0b47ad19eb
field: biology
group: tuning
framework: torch
calls:
- torch_numpy
- fabric
- molecule
- +astartes.molecules
- +descriptastorus.descriptors
own_modules:
- chemprop.cli.main
python: '3.11'
by_hand: -e .
worked_on: 2025-07-25 2025-07-27 2025-07-31 2025-08-01 2025-08-21 2025-08-22 2025-09-22 2025-10-13 2026-01-05 2026-01-06
  2026-01-16 2026-01-17 2026-01-18 2026-01-19 2026-02-03 2026-02-17 2026-03-17 2026-03-23 2026-03-24 2026-03-26 2026-04-23
  2026-04-24 2026-05-30 2026-06-12 2026-07-01 2026-07-08 2026-07-16 2026-07-24 2026-08-03 2026-08-04
last_changed: '2026-08-04'
package: chemprop
imports: astartes.molecules configargparse cuik_molmaker descriptastorus.descriptors lightning.pytorch.callbacks lightning.pytorch.core.mixins
  lightning.pytorch.loggers lightning.pytorch.strategies lightning.pytorch.utilities.parsing multiprocess myerson.chemprop_explain.utils
  numpy.typing packaging.version pandas psutil rdkit.Chem.rdFingerprintGenerator rdkit.Chem.rdchem rich.console rich.table
  scipy.optimize scipy.special sklearn.isotonic sklearn.preprocessing torch.nn torch.optim.lr_scheduler torch.utils.data
  torchmetrics.regression torchmetrics.utilities.compute torchmetrics.utilities.data
files:
  environment.yml:
    changed: '2026-08-03'
    text: |
      channels:
      - conda-forge
      dependencies:
      - python>=3.11
      - pip
      - pytorch>=2.1
      - astartes
      - aimsim
      - configargparse
      - lightning>=2.0
      - numpy
      - pandas
      - rdkit
      - cuik_molmaker >=0.3
      - scikit-learn
      - scipy
      - rich
      - descriptastorus
      - pydantic
      - myerson>=1.0.1
    earlier:
      '2025-08-01': |
        channels:
        - conda-forge
        dependencies:
        - python>=3.11
        - pytorch>=2.1
        - astartes
        - aimsim
        - configargparse
        - lightning>=2.0
        - numpy
        - pandas
        - rdkit
        - scikit-learn
        - scipy
        - rich
        - descriptastorus
      '2026-01-05': |
        channels:
        - conda-forge
        dependencies:
        - python>=3.11
        - pytorch>=2.1
        - astartes
        - aimsim
        - configargparse
        - lightning>=2.0
        - numpy
        - pandas
        - rdkit
        - scikit-learn
        - scipy
        - rich
        - descriptastorus
        - pydantic
  pyproject.toml:
    changed: '2026-08-04'
    text: |
      [project]
      name = "chemprop"
      requires-python = ">=3.11,<3.15"
      dependencies = ["lightning >= 2.0", "numpy", "pandas", "rdkit", "scikit-learn", "scipy", "torch >= 2.1", "astartes[molecules]", "ConfigArgParse", "rich", "descriptastorus", "cuik_molmaker_pin", "myerson>=1.0.1"]
      optional-dependencies = {"hpopt" = ["ray[tune]", "hyperopt", "optuna", "pydantic", "setuptools < 82"], "dev" = ["black == 23.*", "bumpversion", "autopep8", "flake8", "pytest", "pytest-cov", "isort"], "docs" = ["nbsphinx", "sphinx", "sphinx-argparse != 0.5.0", "sphinx-autobuild", "sphinx-autoapi", "sphinxcontrib-bibtex", "sphinx-book-theme", "nbsphinx-link", "ipykernel", "docutils < 0.21", "readthedocs-sphinx-ext", "pandoc"], "test" = ["pytest >= 6.2", "pytest-cov"], "notebooks" = ["ipykernel", "matplotlib"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=45", "wheel", "setuptools_scm[toml]>=6.2"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-08-01': |
        [project]
        name = "chemprop"
        requires-python = ">=3.11"
        dependencies = ["lightning >= 2.0", "numpy", "pandas", "rdkit", "scikit-learn", "scipy", "torch >= 2.1", "astartes[molecules]", "ConfigArgParse", "rich", "descriptastorus"]
        optional-dependencies = {"hpopt" = ["ray[tune]", "hyperopt", "optuna"], "dev" = ["black == 23.*", "bumpversion", "autopep8", "flake8", "pytest", "pytest-cov", "isort"], "docs" = ["nbsphinx", "sphinx", "sphinx-argparse != 0.5.0", "sphinx-autobuild", "sphinx-autoapi", "sphinxcontrib-bibtex", "sphinx-book-theme", "nbsphinx-link", "ipykernel", "docutils < 0.21", "readthedocs-sphinx-ext", "pandoc"], "test" = ["pytest >= 6.2", "pytest-cov"], "notebooks" = ["ipykernel", "matplotlib"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=45", "wheel", "setuptools_scm[toml]>=6.2"]
        build-backend = "setuptools.build_meta"
