name: microsoft/evodiff
commit: 33206e99446f
field: biology
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- +sequence_models.convolutional:ByteNetBlock
- +sequence_models.esm:MSATransformer
- +esm
- +pkg_resources
own_modules:
- evodiff.pretrained
- evodiff.generate
python: '3.9'
by_hand: torch -e .
worked_on: 2023-07-26 2023-07-27 2023-07-28 2023-08-04 2023-08-09 2023-08-10 2023-08-18 2023-08-29 2023-08-30 2023-08-31
  2023-09-08 2023-09-09 2023-09-10 2023-09-12 2023-09-13 2023-09-18 2023-10-24 2023-11-01 2023-11-06 2023-11-07 2023-11-13
  2024-04-10 2024-08-08 2024-08-28 2024-09-30 2024-10-08 2024-10-09 2025-05-14 2025-05-19 2026-01-15
last_changed: '2026-01-15'
imports: Bio.PDB MDAnalysis.analysis bio_embeddings.embed bio_embeddings.project biotite.sequence.io.fasta biotite.structure.io
  biotite.structure.residues esm.inverse_folding esm.modules matplotlib.pyplot numpy pandas pkg_resources scipy.linalg
  scipy.spatial.distance seaborn sequence_models.collaters sequence_models.constants sequence_models.convolutional sequence_models.datasets
  sequence_models.esm sequence_models.layers sequence_models.losses sequence_models.metrics sequence_models.samplers sequence_models.utils
  sklearn.preprocessing torch.cuda.amp torch.distributed torch.multiprocessing torch.nn.functional torch.nn.parallel torch.nn.utils
  torch.optim.lr_scheduler torch.utils.checkpoint torch.utils.data tqdm umap
readme: |-
  conda create python=3.9
  pip3 install torch
  pip install evodiff
files:
  environment.yml:
    changed: '2026-01-15'
    text: |
      channels:
      - defaults
      - nvidia
      - conda-forge
      dependencies:
      - python=3.8.5
      - pandas
      - numpy
      - python-lmdb
      - pip
      - pip:
        - scikit-learn
        - seaborn
        - blosum
        - matplotlib
        - fair-esm
        - biotite
        - tqdm
        - mdanalysis
        - pdb-tools
    earlier:
      '2023-08-09': |
        channels:
        - defaults
        - nvidia
        dependencies:
        - python=3.8.5
        - pandas
        - numpy
        - python-lmdb
        - pip
        - pip:
          - mlflow
          - scikit-learn
          - seaborn
          - blosum
          - matplotlib
          - fair-esm
          - biotite
          - tqdm
          - mdanalysis
          - pdb-tools
      '2024-10-08': |
        channels:
        - defaults
        - nvidia
        - conda-forge
        dependencies:
        - python=3.8.5
        - pandas
        - numpy
        - python-lmdb
        - conda-forge::pytorch_geometric
        - conda-forge::pytorch_scatter
        - pip
        - pip:
          - scikit-learn
          - seaborn
          - blosum
          - matplotlib
          - fair-esm
          - biotite
          - tqdm
          - mdanalysis
          - pdb-tools
      '2025-05-14': |
        channels:
        - defaults
        - nvidia
        - conda-forge
        dependencies:
        - python=3.8.5
        - pandas
        - numpy
        - python-lmdb
        - conda-forge::pytorch_geometric
        - conda-forge::pytorch_scatter
        - pip
        - pip:
          - scikit-learn
          - seaborn
          - blosum
          - matplotlib
          - fair-esm
          - biotite
          - tqdm
          - mdanalysis
          - pdb-tools
  requirements.txt:
    changed: '2026-01-15'
    text: |
      biopython
      biotite
      blosum
      fair-esm
      lmdb
      matplotlib
      mdanalysis
      numpy>=1.25<2.0
      pandas
      pdb-tools
      requests
      scikit-learn
      seaborn
      sequence-models
      tqdm
    earlier:
      '2024-10-09': |
        biopython
        biotite
        blosum
        fair-esm
        lmdb
        matplotlib
        mdanalysis
        numpy>=1.25<2.0
        pandas
        pdb-tools
        requests
        scikit-learn
        seaborn
        sequence-models
        torch_geometric
        torch-scatter
        tqdm
  setup.py:
    changed: '2026-01-15'
    text: |
      from setuptools import setup

      setup(
          name='evodiff',
          install_requires=['biopython', 'blosum', 'fair-esm', 'lmdb', 'matplotlib', 'mdanalysis', 'numpy>=1.25,<2.0', 'pandas', 'pdb-tools', 'requests', 'scikit-learn', 'seaborn', 'sequence-models', 'tqdm'],
          python_requires='>=3.9.0',
          packages=[],
      )
    earlier:
      '2022-06-17': |
        from setuptools import setup

        setup(
            name='dms',
            python_requires='>=3.6',
            packages=[],
        )
      '2023-09-13': |
        from setuptools import setup

        setup(
            name='evodiff',
            install_requires=['pandas', 'lmdb', 'numpy', 'sequence-models', 'mlflow', 'scikit-learn', 'blosum', 'seaborn', 'matplotlib', 'fair-esm', 'tqdm', 'biotite', 'requests', 'mdanalysis', 'pdb-tools'],
            python_requires='>=3.8.5',
            packages=[],
        )
      '2024-10-08': |
        from setuptools import setup

        setup(
            name='evodiff',
            install_requires=['biopython', 'biotite', 'blosum', 'fair-esm', 'lmdb', 'matplotlib', 'mdanalysis', 'numpy>=1.25,<2.0', 'pandas', 'pdb-tools', 'requests', 'scikit-learn', 'seaborn', 'sequence-models', 'torch_geometric', 'torch-scatter', 'tqdm'],
            python_requires='>=3.8.5',
            packages=[],
        )
      '2025-05-14': |
        from setuptools import setup

        setup(
            name='evodiff',
            install_requires=['biopython', 'blosum', 'fair-esm', 'lmdb', 'matplotlib', 'mdanalysis', 'numpy>=1.25,<2.0', 'pandas', 'pdb-tools', 'requests', 'scikit-learn', 'seaborn', 'sequence-models', 'torch_geometric', 'torch-scatter', 'tqdm'],
            python_requires='>=3.9.0',
            packages=[],
        )
