name: microsoft/bioemu
commit: 7ebe176e74fc
field: biology
group: tuning
framework: torch
calls:
- torch_step
- hydra
- haiku
- +torch_geometric.data.batch:Batch
- +mdtraj
- +modelcif.dumper
- +Bio.PDB
- +tensorflow.compat.v1
own_modules:
- bioemu.sample
by_hand: -e .
worked_on: 2025-04-24 2025-04-25 2025-05-06 2025-05-07 2025-05-16 2025-05-19 2025-06-11 2025-07-10 2025-07-22 2025-09-09
  2025-09-22 2025-09-26 2025-10-29 2025-11-17 2025-11-18 2025-11-19 2025-11-26 2026-01-20 2026-01-21 2026-01-27 2026-02-05
  2026-03-30 2026-04-15 2026-05-04 2026-05-14 2026-05-28 2026-06-12 2026-07-17 2026-07-20 2026-07-22
last_changed: '2026-07-22'
package: bioemu
imports: Bio.PDB Bio.Seq Bio.SeqRecord Bio.pairwise2 absl alphafold.common.residue_constants alphafold.data.msa_identifiers
  alphafold.data.parsers alphafold.data.pipeline alphafold.model.tf haiku huggingface_hub hydra jax.numpy matplotlib.pyplot
  mdtraj ml_collections modelcif.alignment modelcif.dumper modelcif.model modelcif.protocol modelcif.qa_metric modelcif.reference
  numpy omegaconf openfold.np.protein openfold.utils.rigid_utils openmm.app openmm.unit requests.exceptions scipy.spatial
  stackprinter steered_dg_lib tensorflow.compat.v1 torch._prims_common torch.distributions torch.nn.functional torch_geometric.data.batch
  torch_geometric.utils toy_gmm tqdm.auto tree typer yaml
readme: pip install bioemu
files:
  pyproject.toml:
    changed: '2026-07-20'
    text: |
      [project]
      name = "bioemu"
      requires-python = ">=3.11"
      dependencies = ["mdtraj>=1.9.9", "torch_geometric>=2.6.1", "torch>=2.6.0", "modelcif>=0.7", "bio>=1.5.9", "fire>=0.7.0", "huggingface-hub", "hydra-core", "dm-tree", "stackprinter", "typer", "einops", "matplotlib>=3.10.7", "requests", "tqdm", "dm-haiku>=0.0.12", "ml-collections", "absl-py", "tensorflow-cpu>=2.12.0", "jax>=0.4.35,<0.11"]
      optional-dependencies = {"dev" = ["pytest", "pytest-cov", "pre-commit"], "md" = ["openmm>=8.4.0", "openmm-cuda-12>=8.4.0"], "cuda" = ["jax[cuda12]>=0.4.35,<0.11", "nvidia-cuda-nvcc-cu12>=12.8.93"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools", "wheel"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-05-07': |
        [project]
        name = "bioemu"
        requires-python = ">=3.10"
        dependencies = ["mdtraj>=1.9.9", "torch_geometric>=2.6.1", "torch>=2.6.0", "modelcif==0.7", "bio>=1.5.9", "fire==0.7.0", "huggingface-hub", "hydra-core", "dm-tree", "stackprinter", "typer", "uv"]
        optional-dependencies = {"dev" = ["pytest", "pytest-cov", "pre-commit"], "md" = ["openmm[cuda12]==8.2.0"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools", "wheel"]
        build-backend = "setuptools.build_meta"
  uv.lock:
    changed: '2026-07-20'
    pins: absl-py==2.5.0 aiohappyeyeballs==2.7.1 aiohttp==3.14.3 aiosignal==1.4.0 annotated-doc==0.0.4 antlr4-python3-runtime==4.9.3
      anyio==4.14.2 astunparse==1.6.3 attrs==26.1.0 bio==1.8.3 biopython==1.87 biothings-client==0.5.0 certifi==2026.6.17
      cfgv==3.5.0 charset-normalizer==3.4.9 click==8.4.2 colorama==0.4.6 contourpy==1.3.3 coverage==7.15.2 cuda-bindings==13.3.1
      cuda-pathfinder==1.5.6 cuda-toolkit==13.0.3.0 cycler==0.12.1 distlib==0.4.3 dm-haiku==0.0.16 dm-tree==0.1.10 einops==0.8.2
      filelock==3.30.3 fire==0.7.1 flatbuffers==25.12.19 fonttools==4.63.0 frozenlist==1.8.0 fsspec==2026.6.0 gast==0.7.0
      google-pasta==0.2.0 gprofiler-official==1.0.0 grpcio==1.82.1 h11==0.16.0 h5py==3.14.0 hf-xet==1.5.2 httpcore==1.0.9
      httpx==0.28.1 huggingface-hub==1.24.0 hydra-core==1.3.4 identify==2.6.19 idna==3.18 ihm==2.11 iniconfig==2.3.0 jax==0.10.2
      jax-cuda12-pjrt==0.10.2 jax-cuda12-plugin==0.10.2 jaxlib==0.10.2 jinja2==3.1.6 jmp==0.0.4 keras==3.15.0 kiwisolver==1.5.0
      libclang==18.1.1 markdown-it-py==4.2.0 markupsafe==3.0.3 matplotlib==3.11.0 mdtraj==1.11.1.post2 mdurl==0.1.2 ml-collections==1.1.0
      ml-dtypes==0.5.4 modelcif==1.7 mpmath==1.3.0 msgpack==1.2.1 multidict==6.7.1 mygene==3.2.2 namex==0.1.0 networkx==3.6.1
      nodeenv==1.10.0 numpy==2.4.6 nvidia-cublas==13.1.1.3 nvidia-cublas-cu12==12.9.2.10 nvidia-cuda-cccl-cu12==12.9.27
      nvidia-cuda-cupti==13.0.85 nvidia-cuda-cupti-cu12==12.9.79 nvidia-cuda-nvcc-cu12==12.9.86 nvidia-cuda-nvrtc==13.0.88
      nvidia-cuda-nvrtc-cu12==12.9.86 nvidia-cuda-runtime==13.0.96 nvidia-cuda-runtime-cu12==12.9.79 nvidia-cudnn-cu12==9.24.0.43
      nvidia-cudnn-cu13==9.20.0.48 nvidia-cufft==12.0.0.61 nvidia-cufft-cu12==11.4.1.4 nvidia-cufile==1.15.1.6 nvidia-curand==10.4.0.35
      nvidia-cusolver==12.0.4.66 nvidia-cusolver-cu12==11.7.5.82 nvidia-cusparse==12.6.3.3 nvidia-cusparse-cu12==12.5.10.65
      nvidia-cusparselt-cu13==0.8.1 nvidia-nccl-cu12==2.30.7 nvidia-nccl-cu13==2.29.7 nvidia-nvjitlink==13.3.33 nvidia-nvjitlink-cu12==12.9.86
      nvidia-nvshmem-cu12==3.7.1 nvidia-nvshmem-cu13==3.4.5 nvidia-nvtx==13.0.85 omegaconf==2.3.1 openmm==8.5.2 openmm-cuda-12==8.5.2
      opt-einsum==3.4.0 optree==0.19.1 packaging==26.2 pandas==3.0.3 pillow==12.3.0 platformdirs==4.10.0 pluggy==1.6.0
      pooch==1.9.0 pre-commit==4.6.0 propcache==0.5.2 protobuf==7.35.1 psutil==7.2.2 pygments==2.20.0 pyparsing==3.3.2
      pytest==9.1.1 pytest-cov==7.1.0 python-dateutil==2.9.0.post0 python-discovery==1.4.4 pyyaml==6.0.3 requests==2.34.2
      rich==15.0.0 scipy==1.17.1 scipy==1.18.0 setuptools==83.0.0 shellingham==1.5.4 six==1.17.0 stackprinter==0.2.13
      sympy==1.14.0 tabulate==0.10.0 tensorflow-cpu==2.21.0 termcolor==3.3.0 tomli==2.4.1 torch==2.13.0 torch-geometric==2.8.0
      tqdm==4.68.4 triton==3.7.1 typer==0.27.0 typing-extensions==4.16.0 tzdata==2026.3 urllib3==2.7.0 virtualenv==21.6.1
      wheel==0.47.0 wrapt==2.2.2 xxhash==3.8.1 yarl==1.24.2
