name: evolutionaryscale/esm
commit: 6e89bf7d127b
field: biology
group: tuning
framework: torch
calls:
- torch_step
- +transformers:PreTrainedTokenizerFast
- +biotite.structure.io.pdbx:CIFFile
- +msgpack_numpy
- +pydssp
own_modules:
- esm.models.esm3
- esm.models.esmc
python: '3.12'
by_hand: -e .
worked_on: 2024-10-07 2024-10-16 2024-10-21 2024-10-22 2024-10-23 2024-11-25 2024-12-04 2024-12-06 2024-12-19 2025-01-16
  2025-02-26 2025-03-05 2025-03-07 2025-03-13 2025-04-02 2025-04-04 2025-04-08 2025-07-01 2025-08-15 2025-08-18 2025-09-12
  2025-09-15 2025-09-17 2025-09-18 2025-09-19 2025-09-23 2025-10-07 2025-10-09 2025-10-22 2025-10-30
last_changed: '2025-10-30'
package: esm
imports: Bio IPython.display PIL attr biotite.database biotite.file biotite.structure.io.pdb biotite.structure.io.pdbx.convert
  biotite.structure.util boto3 brotli cloudpathlib dna_features_viewer einops httpx huggingface_hub.errors ipywidgets
  matplotlib.collections matplotlib.colors matplotlib.patches matplotlib.pyplot msgpack msgpack_numpy networkx numpy pandas
  py3Dmol pydssp pygtrie pytest requests scipy.sparse scipy.spatial.distance tenacity tokenizers.models tokenizers.processors
  torch.amp torch.distributed torch.nn.functional tqdm transformers typing_extensions zstd
readme: pip install esm
files:
  pixi.lock:
    changed: '2025-10-30'
    pins: conda-forge::_libgcc_mutex==0.1 conda-forge::_openmp_mutex==4.5 conda-forge::_python_abi3_support==1.0 conda-forge::backports==1.0
      conda-forge::backports.tarfile==1.2.0 conda-forge::brotli==1.1.0 conda-forge::brotli-bin==1.1.0 conda-forge::brotli-python==1.1.0
      conda-forge::bzip2==1.0.8 conda-forge::c-ares==1.34.4 conda-forge::ca-certificates==2025.1.31 conda-forge::certifi==2025.1.31
      conda-forge::cffi==1.17.1 conda-forge::charset-normalizer==3.4.1 conda-forge::cmake==4.0.0 conda-forge::cmarkgfm==2024.11.20
      conda-forge::contourpy==1.3.3 conda-forge::cpython==3.12.9 conda-forge::cryptography==44.0.2 conda-forge::cycler==0.12.1
      conda-forge::dbus==1.13.6 conda-forge::docutils==0.21.2 conda-forge::expat==2.7.0 conda-forge::filelock==3.18.0
      conda-forge::fonttools==4.59.0 conda-forge::freetype==2.13.3 conda-forge::h2==4.2.0 conda-forge::hpack==4.1.0 conda-forge::hyperframe==6.1.0
      conda-forge::id==1.5.0 conda-forge::idna==3.10 conda-forge::importlib-metadata==8.6.1 conda-forge::importlib_resources==6.5.2
      conda-forge::jaraco.classes==3.4.0 conda-forge::jaraco.context==6.0.1 conda-forge::jaraco.functools==4.1.0 conda-forge::jeepney==0.9.0
      conda-forge::keyring==25.6.0 conda-forge::keyutils==1.6.1 conda-forge::kiwisolver==1.4.8 conda-forge::krb5==1.21.3
      conda-forge::lcms2==2.17 conda-forge::ld_impl_linux-64==2.43 conda-forge::lerc==4.0.0 conda-forge::libblas==3.9.0
      conda-forge::libbrotlicommon==1.1.0 conda-forge::libbrotlidec==1.1.0 conda-forge::libbrotlienc==1.1.0 conda-forge::libcblas==3.9.0
      conda-forge::libcurl==8.13.0 conda-forge::libdeflate==1.23 conda-forge::libedit==3.1.20250104 conda-forge::libev==4.33
      conda-forge::libexpat==2.7.0 conda-forge::libffi==3.4.6 conda-forge::libfreetype==2.13.3 conda-forge::libfreetype6==2.13.3
      conda-forge::libgcc==14.2.0 conda-forge::libgcc-ng==14.2.0 conda-forge::libgfortran==14.2.0 conda-forge::libgfortran5==14.2.0
      conda-forge::libglib==2.84.1 conda-forge::libgomp==14.2.0 conda-forge::libiconv==1.18 conda-forge::libjpeg-turbo==3.1.0
      conda-forge::liblapack==3.9.0 conda-forge::liblzma==5.6.4 conda-forge::libnghttp2==1.64.0 conda-forge::libnsl==2.0.1
      conda-forge::libopenblas==0.3.29 conda-forge::libpng==1.6.50 conda-forge::libsqlite==3.49.1 conda-forge::libssh2==1.11.1
      conda-forge::libstdcxx==14.2.0 conda-forge::libstdcxx-ng==14.2.0 conda-forge::libtiff==4.7.0 conda-forge::libuuid==2.38.1
      conda-forge::libuv==1.50.0 conda-forge::libwebp-base==1.6.0 conda-forge::libxcb==1.17.0 conda-forge::libxcrypt==4.4.36
      conda-forge::libzlib==1.3.1 conda-forge::markdown-it-py==3.0.0 conda-forge::matplotlib-base==3.10.5 conda-forge::mdurl==0.1.2
      conda-forge::more-itertools==10.6.0 conda-forge::munkres==1.1.4 conda-forge::ncurses==6.5 conda-forge::nh3==0.2.21
      conda-forge::numpy==2.3.2 conda-forge::openjpeg==2.5.3 conda-forge::openssl==3.4.1 conda-forge::packaging==24.2
      conda-forge::pandas==2.3.1 conda-forge::pcre2==10.44 conda-forge::pillow==11.3.0 conda-forge::pip==25.0.1 conda-forge::pkg-config==0.29.2
      conda-forge::pthread-stubs==0.4 conda-forge::pycparser==2.22 conda-forge::pygments==2.19.1 conda-forge::pyparsing==3.2.3
      conda-forge::pysocks==1.7.1 conda-forge::python==3.12.9 conda-forge::python-dateutil==2.9.0.post0 conda-forge::python-gil==3.12.9
      conda-forge::python-tzdata==2025.2 conda-forge::python_abi==3.12 conda-forge::pytz==2025.2 conda-forge::pyyaml==6.0.2
      conda-forge::qhull==2020.2 conda-forge::readline==8.2 conda-forge::readme_renderer==44.0 conda-forge::requests==2.32.3
      conda-forge::requests-toolbelt==1.0.0 conda-forge::rfc3986==2.0.0 conda-forge::rhash==1.4.5 conda-forge::rich==14.0.0
      conda-forge::scipy==1.16.0 conda-forge::secretstorage==3.3.3 conda-forge::setuptools==75.8.2 conda-forge::six==1.17.0
      conda-forge::tk==8.6.13 conda-forge::twine==6.1.0 conda-forge::typing_extensions==4.13.0 conda-forge::tzdata==2025b
      conda-forge::unicodedata2==16.0.0 conda-forge::urllib3==2.3.0 conda-forge::wheel==0.45.1 conda-forge::xorg-libxau==1.0.12
      conda-forge::xorg-libxdmcp==1.1.5 conda-forge::yaml==0.2.5 conda-forge::zipp==3.21.0 conda-forge::zstandard==0.23.0
      conda-forge::zstd==1.5.7 anyio==4.10.0 asttokens==3.0.0 attrs==25.3.0 biopython==1.85 biotite==1.2.0 biotraj==1.2.2
      boto3==1.40.9 botocore==1.40.9 cloudpathlib==0.21.0 comm==0.2.3 decorator==5.2.1 dna-features-viewer==3.1.5 einops==0.8.1
      executing==2.2.0 fsspec==2025.3.2 h11==0.16.0 httpcore==1.0.9 httpx==0.28.1 huggingface-hub==0.30.1 ipython==9.0.2
      ipython-pygments-lexers==1.1.1 ipywidgets==8.1.7 jedi==0.19.2 jinja2==3.1.6 jmespath==1.0.1 joblib==1.4.2 jupyterlab-widgets==3.0.15
      markupsafe==3.0.2 matplotlib-inline==0.1.7 mpmath==1.3.0 msgpack==1.1.0 msgpack-numpy==0.4.8 networkx==3.4.2 nvidia-cublas-cu12==12.4.5.8
      nvidia-cuda-cupti-cu12==12.4.127 nvidia-cuda-nvrtc-cu12==12.4.127 nvidia-cuda-runtime-cu12==12.4.127 nvidia-cudnn-cu12==9.1.0.70
      nvidia-cufft-cu12==11.2.1.3 nvidia-curand-cu12==10.3.5.147 nvidia-cusolver-cu12==11.6.1.9 nvidia-cusparse-cu12==12.3.1.170
      nvidia-cusparselt-cu12==0.6.2 nvidia-nccl-cu12==2.21.5 nvidia-nvjitlink-cu12==12.4.127 nvidia-nvtx-cu12==12.4.127
      parso==0.8.4 pexpect==4.9.0 prompt-toolkit==3.0.50 ptyprocess==0.7.0 pure-eval==0.2.3 py3dmol==2.5.2 pydssp==0.9.1
      pygtrie==2.5.0 regex==2024.11.6 s3transfer==0.13.1 safetensors==0.5.3 scikit-learn==1.6.1 sniffio==1.3.1 stack-data==0.6.3
      sympy==1.13.1 tenacity==9.1.2 threadpoolctl==3.6.0 tokenizers==0.21.1 torch==2.6.0 torchtext==0.18.0 torchvision==0.21.0
      tqdm==4.67.1 traitlets==5.14.3 transformers==4.52.4 triton==3.2.0 wcwidth==0.2.13 widgetsnbextension==4.0.14 zstd==1.5.6.7
  pyproject.toml:
    changed: '2025-10-30'
    text: |
      [tool.pixi]
      dependencies = {"pkg-config" = "*", "cmake" = "*", "pip" = "*", "twine" = "*", "python" = "3.12.*"}
      pypi-dependencies = {"esm" = {"path" = ".", "editable" = true}}
      environments = {"default" = {"features" = [], "solve-group" = "default"}, "dev" = {"features" = ["dev"], "solve-group" = "default"}}
      project = {"channels" = ["conda-forge"], "platforms" = ["linux-64", "osx-arm64"]}
      feature = {"dev" = {"dependencies" = {"matplotlib" = "*", "pre-commit" = "*", "pytest" = "*", "pytest-cov" = "*", "pytest-xdist" = "*", "seaborn" = "*", "pyright" = "==1.1.399"}}}
      [project]
      name = "esm"
      requires-python = ">=3.12,<3.13"
      dependencies = ["torch>=2.2.0", "torchvision", "torchtext", "transformers<4.53.0", "ipython", "einops", "biotite>=1.0.0", "msgpack-numpy", "biopython", "scikit-learn", "brotli", "attrs", "pandas", "cloudpathlib", "httpx", "tenacity", "zstd", "ipywidgets", "py3dmol", "pydssp", "boto3", "pygtrie", "dna_features_viewer"]
      version = "1.0.0"
