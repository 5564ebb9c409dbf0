name: google-deepmind/alphafold
commit: c77e5d2a8961
field: biology
group: tuning
framework: jax
calls:
- haiku
- tf_data
- +openmm.app
- +Bio.PDB
own_modules:
- run_alphafold
python: '3.11'
by_hand: -e .
worked_on: 2025-05-16 2025-08-01 2025-08-12 2025-08-13 2025-08-20 2025-08-22 2025-09-02 2025-09-15 2025-09-16 2025-09-17
  2025-09-23 2025-09-24 2025-09-25 2025-09-29 2025-10-02 2025-10-07 2025-10-13 2025-10-15 2025-10-16 2025-10-24 2025-10-27
  2025-10-30 2025-10-31 2026-01-09 2026-02-03 2026-03-03 2026-03-10 2026-04-02 2026-04-13 2026-04-14
last_changed: '2026-04-22'
package: alphafold
imports: Bio.PDB.Structure Bio.PDB.mmcifio absl.testing haiku jax.numpy jax.scipy.stats matplotlib ml_collections numpy
  openmm.app.internal.pdbstructure pdbfixer pytest tensorflow.compat.v1
files:
  pyproject.toml:
    changed: '2026-04-02'
    text: |
      [project]
      name = "alphafold"
      requires-python = ">=3.10"
      dependencies = ["absl-py==1.0.0", "biopython==1.79", "dm-haiku==0.0.12", "docker==5.0.0", "jax==0.4.26", "matplotlib==3.8.0", "ml-collections==0.1.0", "numpy==1.24.3", "openmm[cuda12]==8.2.0", "pdbfixer==1.12.0", "tensorflow-cpu==2.16.1"]
      optional-dependencies = {"test" = ["pytest<8.5.0"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0.0,<72.0.0"]
      build-backend = "setuptools.build_meta"
  requirements.txt:
    changed: '2026-03-10'
    text: |
      absl-py==1.0.0
      biopython==1.79
      dm-haiku==0.0.12
      docker==5.0.0
      jax==0.4.26
      matplotlib==3.8.0
      ml-collections==0.1.0
      numpy==1.24.3
      openmm[cuda12]==8.2.0
      pdbfixer==1.12.0
      pytest<8.5.0
      setuptools<72.0.0
      tensorflow-cpu==2.16.1
    earlier:
      '2024-08-07': |
        absl-py==1.0.0
        biopython==1.79
        chex==0.1.86
        dm-haiku==0.0.12
        dm-tree==0.1.8
        docker==5.0.0
        immutabledict==2.0.0
        jax==0.4.26
        ml-collections==0.1.0
        numpy==1.24.3
        pandas==2.0.3
        setuptools<72.0.0
        scipy==1.11.1
        tensorflow-cpu==2.16.1
      '2025-10-31': |
        absl-py==1.0.0
        biopython==1.79
        dm-haiku==0.0.12
        docker==5.0.0
        jax==0.4.26
        matplotlib==3.8.0
        ml-collections==0.1.0
        numpy==1.24.3
        pytest<8.5.0
        setuptools<72.0.0
        tensorflow-cpu==2.16.1
