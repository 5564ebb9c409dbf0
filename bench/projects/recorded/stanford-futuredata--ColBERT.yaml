name: stanford-futuredata/ColBERT
commit: 501c29d9e0b7
field: language
group: tuning
framework: torch
calls:
- torch_numpy
- bert
- +faiss
- +ujson
- +git
- +bitarray
own_modules:
- colbert
python: '3.8'
by_hand: faiss-gpu 'torch==1.13.1.*' 'torchaudio==0.13.1.*' 'torchvision==0.14.1.*' bitarray datasets gitpython jupyter
  jupyterlab ninja scipy tqdm transformers ujson flask python-dotenv -e .
worked_on: 2023-10-27 2023-12-02 2023-12-29 2023-12-30 2023-12-31 2024-01-02 2024-01-03 2024-01-11 2024-01-12 2024-01-14
  2024-01-15 2024-01-18 2024-01-28 2024-02-04 2024-02-05 2024-02-08 2024-02-14 2024-02-16 2024-02-27 2024-04-19 2024-05-29
  2024-06-11 2024-06-13 2024-08-13 2024-09-17 2024-09-19 2024-09-22 2025-03-07 2025-03-23 2025-08-11
last_changed: '2025-08-11'
imports: __main__ bitarray dotenv faiss flask git huggingface_hub.utils jsonlines line_profiler numpy regex scipy.cluster.hierarchy
  torch._C torch.multiprocessing torch.nn torch.optim torch.utils.cpp_extension tqdm transformers.dynamic_module_utils
  ujson
files:
  conda_env.yml:
    changed: '2024-01-18'
    text: |
      channels:
      - pytorch
      - nvidia
      - conda-forge
      - defaults
      dependencies:
      - python=3.8
      - faiss-gpu
      - pip=21.0
      - pytorch=1.13.1
      - torchaudio=0.13.1
      - torchvision=0.14.1
      - cudatoolkit=11.3
      - gcc=9.4.0
      - gxx=9.4.0
      - pip:
        - bitarray
        - datasets
        - gitpython
        - jupyter
        - jupyterlab
        - ninja
        - scipy
        - tqdm
        - transformers
        - ujson
        - flask
        - python-dotenv
    earlier:
      '2023-03-22': |
        channels:
        - pytorch
        - nvidia
        - conda-forge
        - defaults
        dependencies:
        - python=3.8
        - faiss-gpu
        - pip=21.0
        - pytorch=1.13.1
        - torchaudio=0.13.1
        - torchvision=0.14.1
        - cudatoolkit=11.3
        - gcc=9.4.0
        - gxx=9.4.0
        - pip:
          - bitarray
          - datasets
          - gitpython
          - jupyter
          - jupyterlab
          - ninja
          - scipy
          - spacy
          - tqdm
          - transformers
          - ujson
          - flask
          - python-dotenv
  conda_env_cpu.yml:
    changed: '2024-01-18'
    text: |
      channels:
      - pytorch
      - conda-forge
      - defaults
      dependencies:
      - python=3.8
      - faiss-cpu
      - pip=21.0
      - pytorch-cpu=1.13
      - pip:
        - bitarray
        - datasets
        - gitpython
        - ninja
        - scipy
        - tqdm
        - transformers
        - ujson
        - flask
        - python-dotenv
    earlier:
      '2023-03-22': |
        channels:
        - pytorch
        - conda-forge
        - defaults
        dependencies:
        - python=3.8
        - faiss-cpu
        - pip=21.0
        - pytorch-cpu=1.13
        - pip:
          - bitarray
          - datasets
          - gitpython
          - ninja
          - scipy
          - spacy
          - tqdm
          - transformers
          - ujson
          - flask
          - python-dotenv
  setup.py:
    changed: '2025-08-11'
    text: |
      from setuptools import setup

      setup(
          name='colbert-ai',
          python_requires='>=3.8',
          install_requires=['bitarray', 'datasets', 'flask', 'GitPython', 'python-dotenv', 'ninja', 'scipy', 'tqdm', 'transformers', 'ujson'],
          packages=[],
      )
    earlier:
      '2023-06-28': |
        from setuptools import setup

        setup(
            name='colbert',
            python_requires='>=3.8',
            install_requires=['bitarray', 'datasets', 'flask', 'git-python', 'python-dotenv', 'ninja', 'scipy', 'spacy', 'tqdm', 'transformers', 'ujson'],
            packages=[],
        )
      '2024-02-14': |
        from setuptools import setup

        setup(
            name='colbert-ai',
            python_requires='>=3.8',
            install_requires=['bitarray', 'datasets', 'flask', 'git-python', 'python-dotenv', 'ninja', 'scipy', 'tqdm', 'transformers', 'ujson'],
            packages=[],
        )
      '2024-06-13': |
        from setuptools import setup

        setup(
            name='colbert-ai',
            python_requires='>=3.8',
            install_requires=['bitarray', 'datasets', 'flask', 'git-python', 'python-dotenv', 'ninja', 'scipy', 'tqdm', 'transformers', 'ujson'],
            packages=[],
        )
      '2025-03-07': |
        from setuptools import setup

        setup(
            name='colbert-ai',
            python_requires='>=3.8',
            install_requires=['bitarray', 'datasets', 'flask', 'GitPython', 'python-dotenv', 'ninja', 'scipy', 'tqdm', 'transformers', 'ujson'],
            packages=[],
        )
