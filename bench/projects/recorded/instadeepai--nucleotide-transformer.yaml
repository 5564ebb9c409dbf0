name: instadeepai/nucleotide-transformer
commit: 2dc37b86e16a
field: biology
group: tuning
framework: jax
calls:
- haiku
- +flax.nnx:Module
- +jmp
- +pydantic:root_validator
own_modules:
- nucleotide_transformer.pretrained
python: '3.11'
by_hand: '''jax[cuda12]'' -e .'
worked_on: 2023-03-07 2023-03-08 2023-04-03 2023-09-15 2023-09-21 2023-10-09 2024-01-25 2024-03-08 2024-03-14 2024-03-28
  2024-04-08 2024-05-24 2024-07-19 2024-07-23 2025-02-11 2025-03-20 2025-05-12 2025-06-05 2025-06-06 2025-06-13 2025-07-08
  2025-07-09 2025-12-23
last_changed: '2025-12-27'
imports: einops flax.nnx.nn flax.typing haiku huggingface_hub jax.nn jax.numpy jmp joblib numpy pydantic.main regex transformers
  typing_extensions
files:
  setup.py:
    changed: '2025-12-23'
    text: |
      from setuptools import setup

      setup(
          name='nucleotide_transformer',
          python_requires='>=3.9',
          install_requires=['absl-py>=1.0.0', 'jax>=0.3.25', 'jaxlib>=0.3.25', 'dm-haiku>=0.0.9', 'numpy>=1.23.5,<2.0.0', 'typing_extensions>=3.10.0', 'joblib>=1.2.0', 'tqdm>=4.56.0', 'regex>=2022.1.18', 'huggingface-hub>=0.23.0', 'dm-haiku>=0.0.14', 'anndata>=0.11.0', 'jax>=0.6.0', 'scanpy>=1.11.2', 'cellxgene_census>=1.17.0', 'transformers>=4.52.4', 'torch>=2.7.1', 'einops>=0.8.1', 'pydantic==1.10.13', 'flax==0.10.4', 'ipykernel>=6.0.0', 'matplotlib>=3.5.0', 'seaborn>=0.11.0', 'pyfaidx>=0.7.0', 'requests>=2.25.0'],
          packages=[],
      )
    earlier:
      '2023-03-07': |
        from setuptools import setup

        setup(
            name='nucleotide_transformer',
            python_requires='>=3.8',
            install_requires=['absl-py>=1.0.0', 'jax>=0.3.25', 'jaxlib>=0.3.25', 'dm-haiku>=0.0.9', 'numpy>=1.23.5', 'boto3>=1.24.28', 'typing_extensions>=3.10.0', 'joblib>=1.2.0', 'tqdm>=4.56.0', 'regex>=2022.1.18'],
            packages=[],
        )
      '2024-07-23': |
        from setuptools import setup

        setup(
            name='nucleotide_transformer',
            python_requires='>=3.9',
            install_requires=['absl-py>=1.0.0', 'jax>=0.3.25', 'jaxlib>=0.3.25', 'dm-haiku>=0.0.9', 'numpy>=1.23.5', 'typing_extensions>=3.10.0', 'joblib>=1.2.0', 'tqdm>=4.56.0', 'regex>=2022.1.18', 'huggingface-hub>=0.23.0'],
            packages=[],
        )
      '2025-07-09': |
        from setuptools import setup

        setup(
            name='nucleotide_transformer',
            python_requires='>=3.9',
            install_requires=['absl-py>=1.0.0', 'jax>=0.3.25', 'jaxlib>=0.3.25', 'dm-haiku>=0.0.9', 'numpy>=1.23.5,<2.0.0', 'typing_extensions>=3.10.0', 'joblib>=1.2.0', 'tqdm>=4.56.0', 'regex>=2022.1.18', 'huggingface-hub>=0.23.0', 'pydantic==1.10.13'],
            packages=[],
        )
