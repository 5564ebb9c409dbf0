name: nerfstudio-project/nerfstudio
commit: 50e0e3c70c77
field: 3D
group: tuning
framework: torch
calls:
- torch_step
- vision
- opencv
- +nerfacc:OccGridEstimator
- +torchmetrics.image:PeakSignalNoiseRatio
- +viser
- +tyro
own_modules:
- nerfstudio.scripts.train
python: '3.8'
by_hand: -e .
worked_on: 2024-10-09 2024-10-14 2024-10-16 2024-10-18 2024-10-24 2024-11-08 2024-11-11 2024-11-20 2024-11-26 2024-11-28
  2024-11-29 2024-12-05 2024-12-22 2024-12-24 2025-01-03 2025-01-06 2025-01-08 2025-01-13 2025-01-20 2025-01-21 2025-01-31
  2025-02-10 2025-02-24 2025-04-04 2025-04-20 2025-04-22 2025-04-24 2025-07-15 2025-07-22 2025-07-29
last_changed: '2025-07-29'
package: nerfstudio
imports: PIL.Image appdirs bpy cv2 fpsample functorch gdown gsplat.strategy imageio.v3 jaxtyping mathutils matplotlib
  maya.api.OpenMaya mediapy nerfacc numpy.typing nuscenes.nuscenes nuscenes.utils.geometry_utils open3d packaging.version
  plotly.graph_objects pymeshlab pyquaternion pytorch_msssim requests rich.console rich.panel rich.progress rich.prompt
  rich.style rich.table rich.text scipy.spatial.transform skimage splines.quaternion sshconf tensorly torch.autograd torch.cuda.amp.grad_scaler
  torch.distributed torch.multiprocessing torch.nn.functional torch.nn.parallel torch.nn.parameter torch.optim torch.profiler
  torch.utils.data.dataloader torch.utils.data.distributed torch.utils.tensorboard torchvision.utils tqdm trimesh typing_extensions
  tyro viser.infra viser.theme viser.transforms xatlas yaml
readme: |-
  conda create python=3.8
  pip install nerfstudio
files:
  pixi.lock:
    changed: '2024-06-08'
    pins: conda-forge::_libgcc_mutex==0.1 conda-forge::_openmp_mutex==4.5 conda-forge::alsa-lib==1.2.11 conda-forge::aom==3.9.0
      conda-forge::attr==2.5.1 conda-forge::aws-c-auth==0.7.18 conda-forge::aws-c-cal==0.6.11 conda-forge::aws-c-common==0.9.15
      conda-forge::aws-c-compression==0.2.18 conda-forge::aws-c-event-stream==0.4.2 conda-forge::aws-c-http==0.8.1 conda-forge::aws-c-io==0.14.7
      conda-forge::aws-c-mqtt==0.10.4 conda-forge::aws-c-s3==0.5.7 conda-forge::aws-c-sdkutils==0.1.15 conda-forge::aws-checksums==0.1.18
      conda-forge::aws-crt-cpp==0.26.8 conda-forge::aws-sdk-cpp==1.11.267 conda-forge::blas==1.0 conda-forge::brotli-python==1.1.0
      conda-forge::bzip2==1.0.8 conda-forge::c-ares==1.28.1 conda-forge::ca-certificates==2024.2.2 conda-forge::cairo==1.18.0
      conda-forge::ceres-solver==2.2.0 conda-forge::certifi==2024.2.2 conda-forge::charset-normalizer==3.3.2 conda-forge::colmap==3.9.1
      cuda-11.8.0::cuda==11.8.0 cuda-11.8.0::cuda-cccl==11.8.89 cuda-11.8.0::cuda-command-line-tools==11.8.0 cuda-11.8.0::cuda-compiler==11.8.0
      cuda-11.8.0::cuda-cudart==11.8.89 cuda-11.8.0::cuda-cudart-dev==11.8.89 cuda-11.8.0::cuda-cuobjdump==11.8.86 cuda-11.8.0::cuda-cupti==11.8.87
      cuda-11.8.0::cuda-cuxxfilt==11.8.86 cuda-11.8.0::cuda-demo-suite==11.8.86 cuda-11.8.0::cuda-documentation==11.8.86
      cuda-11.8.0::cuda-driver-dev==11.8.89 cuda-11.8.0::cuda-gdb==11.8.86 cuda-11.8.0::cuda-libraries==11.8.0 cuda-11.8.0::cuda-libraries-dev==11.8.0
      cuda-11.8.0::cuda-memcheck==11.8.86 cuda-11.8.0::cuda-nsight==11.8.86 cuda-11.8.0::cuda-nsight-compute==11.8.0 cuda-11.8.0::cuda-nvcc==11.8.89
      cuda-11.8.0::cuda-nvdisasm==11.8.86 cuda-11.8.0::cuda-nvml-dev==11.8.86 cuda-11.8.0::cuda-nvprof==11.8.87 cuda-11.8.0::cuda-nvprune==11.8.86
      cuda-11.8.0::cuda-nvrtc==11.8.89 cuda-11.8.0::cuda-nvrtc-dev==11.8.89 cuda-11.8.0::cuda-nvtx==11.8.86 cuda-11.8.0::cuda-nvvp==11.8.87
      cuda-11.8.0::cuda-profiler-api==11.8.86 cuda-11.8.0::cuda-runtime==11.8.0 cuda-11.8.0::cuda-sanitizer-api==11.8.86
      cuda-11.8.0::cuda-toolkit==11.8.0 cuda-11.8.0::cuda-tools==11.8.0 cuda-11.8.0::cuda-visual-tools==11.8.0 conda-forge::dav1d==1.2.1
      conda-forge::dbus==1.13.6 conda-forge::eigen==3.4.0 conda-forge::expat==2.6.2 conda-forge::ffmpeg==7.0.0 conda-forge::filelock==3.14.0
      conda-forge::flann==1.9.2 conda-forge::font-ttf-dejavu-sans-mono==2.37 conda-forge::font-ttf-inconsolata==3.000
      conda-forge::font-ttf-source-code-pro==2.038 conda-forge::font-ttf-ubuntu==0.83 conda-forge::fontconfig==2.14.2
      conda-forge::fonts-conda-ecosystem==1 conda-forge::fonts-conda-forge==1 conda-forge::freeimage==3.18.0 conda-forge::freetype==2.12.1
      conda-forge::fribidi==1.0.10 cuda-11.8.0::gds-tools==1.4.0.31 conda-forge::gettext==0.22.5 conda-forge::gettext-tools==0.22.5
      conda-forge::gflags==2.2.2 conda-forge::glew==2.1.0 conda-forge::glib==2.80.0 conda-forge::glib-tools==2.80.0 conda-forge::glog==0.7.0
      conda-forge::gmp==6.3.0 conda-forge::gmpy2==2.1.5 conda-forge::gnutls==3.7.9 conda-forge::graphite2==1.3.13 conda-forge::gst-plugins-base==1.24.3
      conda-forge::gstreamer==1.24.3 conda-forge::harfbuzz==8.4.0 conda-forge::hdf5==1.14.3 conda-forge::icu==73.2 conda-forge::idna==3.7
      conda-forge::imath==3.1.11 conda-forge::jinja2==3.1.4 conda-forge::jxrlib==1.1 conda-forge::keyutils==1.6.1 conda-forge::krb5==1.21.2
      conda-forge::lame==3.100 conda-forge::lcms2==2.16 conda-forge::ld_impl_linux-64==2.40 conda-forge::lerc==4.0.0 conda-forge::libabseil==20240116.2
      conda-forge::libaec==1.1.3 conda-forge::libarrow==15.0.2 conda-forge::libarrow-acero==15.0.2 conda-forge::libarrow-dataset==15.0.2
      conda-forge::libarrow-flight==15.0.2 conda-forge::libarrow-flight-sql==15.0.2 conda-forge::libarrow-gandiva==15.0.2
      conda-forge::libarrow-substrait==15.0.2 conda-forge::libasprintf==0.22.5 conda-forge::libasprintf-devel==0.22.5
      conda-forge::libass==0.17.1 conda-forge::libblas==3.9.0 conda-forge::libboost==1.84.0 conda-forge::libbrotlicommon==1.1.0
      conda-forge::libbrotlidec==1.1.0 conda-forge::libbrotlienc==1.1.0 conda-forge::libcap==2.69 conda-forge::libcblas==3.9.0
      conda-forge::libclang-cpp15==15.0.7 conda-forge::libclang13==18.1.5 conda-forge::libcrc32c==1.1.2 cuda-11.8.0::libcublas==11.11.3.6
      cuda-11.8.0::libcublas-dev==11.11.3.6 cuda-11.8.0::libcufft==10.9.0.58 cuda-11.8.0::libcufft-dev==10.9.0.58 cuda-11.8.0::libcufile==1.4.0.31
      cuda-11.8.0::libcufile-dev==1.4.0.31 conda-forge::libcups==2.3.3 cuda-11.8.0::libcurand==10.3.0.86 cuda-11.8.0::libcurand-dev==10.3.0.86
      conda-forge::libcurl==8.7.1 cuda-11.8.0::libcusolver==11.4.1.48 cuda-11.8.0::libcusolver-dev==11.4.1.48 cuda-11.8.0::libcusparse==11.7.5.86
      cuda-11.8.0::libcusparse-dev==11.7.5.86 conda-forge::libdeflate==1.20 conda-forge::libdrm==2.4.120 conda-forge::libedit==3.1.20191231
      conda-forge::libev==4.33 conda-forge::libevent==2.1.12 conda-forge::libexpat==2.6.2 conda-forge::libffi==3.4.2 conda-forge::libflac==1.4.3
      conda-forge::libgcc-ng==13.2.0 conda-forge::libgcrypt==1.10.3 conda-forge::libgettextpo==0.22.5 conda-forge::libgettextpo-devel==0.22.5
      conda-forge::libgfortran-ng==13.2.0 conda-forge::libgfortran5==13.2.0 conda-forge::libglib==2.80.0 conda-forge::libglu==9.0.0
      conda-forge::libgoogle-cloud==2.23.0 conda-forge::libgoogle-cloud-storage==2.23.0 conda-forge::libgpg-error==1.49
      conda-forge::libgrpc==1.62.2 conda-forge::libhwloc==2.10.0 conda-forge::libiconv==1.17 conda-forge::libidn2==2.3.7
      conda-forge::libjpeg-turbo==3.0.0 conda-forge::liblapack==3.9.0 conda-forge::libllvm15==15.0.7 conda-forge::libllvm16==16.0.6
      conda-forge::libllvm18==18.1.5 conda-forge::libnghttp2==1.58.0 conda-forge::libnl==3.9.0 cuda-11.8.0::libnpp==11.8.0.86
      cuda-11.8.0::libnpp-dev==11.8.0.86 conda-forge::libnsl==2.0.1 cuda-11.8.0::libnvjpeg==11.9.0.86 cuda-11.8.0::libnvjpeg-dev==11.9.0.86
      conda-forge::libogg==1.3.4 conda-forge::libopenvino==2024.0.0 conda-forge::libopenvino-auto-batch-plugin==2024.0.0
      conda-forge::libopenvino-auto-plugin==2024.0.0 conda-forge::libopenvino-hetero-plugin==2024.0.0 conda-forge::libopenvino-intel-cpu-plugin==2024.0.0
      conda-forge::libopenvino-intel-gpu-plugin==2024.0.0 conda-forge::libopenvino-ir-frontend==2024.0.0 conda-forge::libopenvino-onnx-frontend==2024.0.0
      conda-forge::libopenvino-paddle-frontend==2024.0.0 conda-forge::libopenvino-pytorch-frontend==2024.0.0 conda-forge::libopenvino-tensorflow-frontend==2024.0.0
      conda-forge::libopenvino-tensorflow-lite-frontend==2024.0.0 conda-forge::libopus==1.3.1 conda-forge::libparquet==15.0.2
      conda-forge::libpciaccess==0.18 conda-forge::libpng==1.6.43 conda-forge::libpq==16.2 conda-forge::libprotobuf==4.25.3
      conda-forge::libraw==0.21.1 conda-forge::libre2-11==2023.09.01 conda-forge::libsndfile==1.2.2 conda-forge::libsqlite==3.45.3
      conda-forge::libssh2==1.11.0 conda-forge::libstdcxx-ng==13.2.0 conda-forge::libsystemd0==255 conda-forge::libtasn1==4.19.0
      conda-forge::libthrift==0.19.0 conda-forge::libtiff==4.6.0 conda-forge::libunistring==0.9.10 conda-forge::libutf8proc==2.8.0
      conda-forge::libuuid==2.38.1 conda-forge::libva==2.21.0 conda-forge::libvorbis==1.3.7 conda-forge::libvpx==1.14.0
      conda-forge::libwebp-base==1.4.0 conda-forge::libxcb==1.15 conda-forge::libxcrypt==4.4.36 conda-forge::libxkbcommon==1.7.0
      conda-forge::libxml2==2.12.6 conda-forge::libzlib==1.2.13 conda-forge::llvm-openmp==15.0.7 conda-forge::lz4-c==1.9.4
      conda-forge::markupsafe==2.1.5 conda-forge::metis==5.1.0 conda-forge::mkl==2023.0.0 conda-forge::mpc==1.3.1 conda-forge::mpfr==4.2.1
      conda-forge::mpg123==1.32.6 conda-forge::mpmath==1.3.0 conda-forge::mysql-common==8.3.0 conda-forge::mysql-libs==8.3.0
      conda-forge::ncurses==6.4.20240210 conda-forge::nettle==3.9.1 conda-forge::networkx==3.3 cuda-11.8.0::nsight-compute==2022.3.0.22
      conda-forge::nspr==4.35 conda-forge::nss==3.98 conda-forge::numpy==1.26.4 conda-forge::ocl-icd==2.3.2 conda-forge::openexr==3.2.2
      conda-forge::openh264==2.4.1 conda-forge::openjpeg==2.5.2 conda-forge::openssl==3.3.0 conda-forge::orc==2.0.0 conda-forge::p11-kit==0.24.1
      conda-forge::pcre2==10.43 conda-forge::pillow==10.3.0 conda-forge::pip==24.0 conda-forge::pixman==0.43.2 conda-forge::pthread-stubs==0.4
      conda-forge::pugixml==1.14 conda-forge::pulseaudio-client==17.0 conda-forge::pyarrow==15.0.2 conda-forge::pysocks==1.7.1
      conda-forge::python==3.10.14 conda-forge::python_abi==3.10 pytorch::pytorch==2.2.2 pytorch::pytorch-cuda==11.8 pytorch::pytorch-mutex==1.0
      conda-forge::pyyaml==6.0.1 conda-forge::qt-main==5.15.8 conda-forge::rdma-core==51.0 conda-forge::re2==2023.09.01
      conda-forge::readline==8.2 conda-forge::requests==2.31.0 conda-forge::s2n==1.4.12 conda-forge::setuptools==69.5.1
      conda-forge::snappy==1.2.0 conda-forge::suitesparse==5.10.1 conda-forge::svt-av1==2.0.0 conda-forge::sympy==1.12
      conda-forge::tbb==2021.12.0 conda-forge::tk==8.6.13 pytorch::torchtriton==2.2.0 pytorch::torchvision==0.17.2 conda-forge::typing_extensions==4.11.0
      conda-forge::tzdata==2024a conda-forge::ucx==1.15.0 conda-forge::urllib3==2.2.1 conda-forge::vlfeat==0.9.21 conda-forge::wheel==0.43.0
      conda-forge::x264==1!164.3095 conda-forge::x265==3.5 conda-forge::xcb-util==0.4.0 conda-forge::xcb-util-image==0.4.0
      conda-forge::xcb-util-keysyms==0.4.0 conda-forge::xcb-util-renderutil==0.3.9 conda-forge::xcb-util-wm==0.4.1 conda-forge::xkeyboard-config==2.41
      conda-forge::xorg-fixesproto==5.0 conda-forge::xorg-kbproto==1.0.7 conda-forge::xorg-libice==1.1.1 conda-forge::xorg-libsm==1.2.4
      conda-forge::xorg-libx11==1.8.9 conda-forge::xorg-libxau==1.0.11 conda-forge::xorg-libxdmcp==1.1.3 conda-forge::xorg-libxext==1.3.4
      conda-forge::xorg-libxfixes==5.0.3 conda-forge::xorg-libxrender==0.9.11 conda-forge::xorg-renderproto==0.11.1 conda-forge::xorg-xextproto==7.3.0
      conda-forge::xorg-xf86vidmodeproto==2.3.1 conda-forge::xorg-xproto==7.0.31 conda-forge::xz==5.2.6 conda-forge::yaml==0.2.5
      conda-forge::zlib==1.2.13 conda-forge::zstd==1.5.6 absl-py==2.1.0 addict==2.4.0 anyio==4.3.0 appdirs==1.4.4 argon2-cffi==23.1.0
      argon2-cffi-bindings==21.2.0 arrow==1.3.0 asttokens==2.4.1 async-lru==2.0.4 attrs==23.2.0 av==12.0.0 awscli==1.32.100
      babel==2.15.0 beautifulsoup4==4.12.3 bidict==0.23.1 bleach==6.1.0 blinker==1.8.2 botocore==1.34.100 cachetools==5.3.3
      cffi==1.16.0 chardet==5.2.0 click==8.1.7 colorama==0.4.6 colorlog==6.8.2 comet-ml==3.41.0 comm==0.2.2 configargparse==1.7
      configobj==5.0.8 contourpy==1.2.1 cryptography==42.0.7 cycler==0.12.1 dash==2.17.0 dash-core-components==2.0.0 dash-html-components==2.0.0
      dash-table==5.0.0 debugpy==1.8.1 decorator==5.1.1 defusedxml==0.7.1 descartes==1.1.0 dill==0.3.8 docker-pycreds==0.4.0
      docstring-parser==0.16 docutils==0.16 dulwich==0.22.1 embreex==2.17.7.post4 everett==3.1.0 exceptiongroup==1.2.1
      executing==2.0.1 fastjsonschema==2.19.1 fire==0.6.0 flask==3.0.3 fonttools==4.51.0 fqdn==1.5.1 gdown==5.1.0 gitdb==4.0.11
      gitpython==3.1.43 grpcio==1.63.0 gsplat==1.0.0 h11==0.14.0 h5py==3.11.0 httpcore==1.0.5 httpx==0.27.0 imageio==2.34.1
      importlib-metadata==7.1.0 ipykernel==6.29.4 ipython==8.24.0 ipywidgets==8.1.2 isoduration==20.11.0 itsdangerous==2.2.0
      jaxtyping==0.2.28 jedi==0.19.1 jmespath==1.0.1 joblib==1.4.2 json5==0.9.25 jsonpointer==2.4 jsonschema==4.22.0 jsonschema-specifications==2023.12.1
      jupyter==1.0.0 jupyter-client==8.6.1 jupyter-console==6.6.3 jupyter-core==5.7.2 jupyter-events==0.10.0 jupyter-lsp==2.2.5
      jupyter-server==2.13.0 jupyter-server-terminals==0.5.3 jupyterlab==4.2.0 jupyterlab-pygments==0.3.0 jupyterlab-server==2.27.1
      jupyterlab-widgets==3.0.10 kiwisolver==1.4.5 lazy-loader==0.4 lightning-utilities==0.11.2 lxml==5.2.1 mapbox-earcut==1.0.1
      markdown==3.6 markdown-it-py==3.0.0 matplotlib==3.8.4 matplotlib-inline==0.1.7 mdurl==0.1.2 mediapy==1.2.0 mistune==3.0.2
      msgpack==1.0.8 msgpack-numpy==0.4.8 multiprocess==0.70.16 nbclient==0.10.0 nbconvert==7.16.4 nbformat==5.10.4 nerfacc==0.5.2
      nest-asyncio==1.6.0 ninja==1.11.1.1 nodeenv==1.8.0 notebook==7.0.7 notebook-shim==0.2.4 nuscenes-devkit==1.1.9 open3d==0.18.0
      opencv-python==4.8.0.76 overrides==7.7.0 packaging==24.0 pandas==2.2.2 pandocfilters==1.5.1 parso==0.8.4 pathos==0.3.2
      pexpect==4.9.0 platformdirs==4.2.1 plotly==5.22.0 pox==0.3.4 ppft==1.7.6.8 pretty-errors==1.2.25 prometheus-client==0.20.0
      prompt-toolkit==3.0.43 protobuf==3.20.3 psutil==5.9.8 ptyprocess==0.7.0 pure-eval==0.2.2 pyasn1==0.6.0 pycocotools==2.0.7
      pycollada==0.8 pycparser==2.22 pygments==2.18.0 pyliblzfse==0.4.1 pymeshlab==2022.2.post3 pyngrok==7.1.6 pyparsing==3.1.2
      pyquaternion==0.9.9 python-box==6.1.0 python-dateutil==2.9.0.post0 python-engineio==4.9.0 python-json-logger==2.0.7
      python-socketio==5.11.2 pytorch-msssim==1.0.0 pytz==2024.1 pyzmq==26.0.3 qtconsole==5.5.2 qtpy==2.4.1 rawpy==0.21.0
      referencing==0.35.1 requests-toolbelt==1.0.0 retrying==1.3.4 rfc3339-validator==0.1.4 rfc3986-validator==0.1.1 rich==13.7.1
      rpds-py==0.18.1 rsa==4.7.2 rtree==1.2.0 s3transfer==0.10.1 scikit-image==0.23.2 scikit-learn==1.4.2 scipy==1.13.0
      semantic-version==2.10.0 send2trash==1.8.3 sentry-sdk==2.1.1 setproctitle==1.3.3 shapely==2.0.4 shtab==1.7.1 simple-websocket==1.0.0
      simplejson==3.19.2 six==1.16.0 smmap==5.0.1 sniffio==1.3.1 soupsieve==2.5 splines==0.3.0 stack-data==0.6.3 svg-path==6.3
      tenacity==8.3.0 tensorboard==2.16.2 tensorboard-data-server==0.7.2 termcolor==2.4.0 terminado==0.18.1 threadpoolctl==3.5.0
      tifffile==2024.5.3 timm==0.6.7 tinycss2==1.3.0 tomli==2.0.1 torch-fidelity==0.3.0 torchmetrics==1.4.0 tornado==6.4
      tqdm==4.66.4 traitlets==5.14.3 trimesh==4.3.2 typeguard==2.13.3 types-python-dateutil==2.9.0.20240316 tyro==0.8.3
      uri-template==1.3.0 vhacdx==0.0.6 viser==0.1.27 wandb==0.17.0 wcwidth==0.2.13 webcolors==1.13 webencodings==0.5.1
      websocket-client==1.3.3 websockets==12.0 werkzeug==3.0.3 widgetsnbextension==4.0.10 wrapt==1.16.0 wsproto==1.2.0
      wurlitzer==3.1.0 xatlas==0.0.9 xxhash==3.4.1 yourdfpy==0.0.56 zipp==3.18.1
  pixi.toml:
    changed: '2025-01-06'
    text: |
      dependencies = {"python" = ">=3.8,<3.11", "pip" = ">=24.0,<25", "cuda" = {"version" = "*", "channel" = "nvidia/label/cuda-11.8.0"}, "pytorch-cuda" = {"version" = "11.8.*", "channel" = "pytorch"}, "pytorch" = {"version" = ">=2.2.0,<2.3", "channel" = "pytorch"}, "torchvision" = {"version" = ">=0.17.0,<0.18", "channel" = "pytorch"}, "pyarrow" = ">=15.0.2,<15.1", "colmap" = ">=3.9.1,<3.10"}
      pypi-dependencies = {"nerfstudio" = {"path" = ".", "editable" = true}}
      project = {"name" = "nerfstudio", "channels" = ["nvidia/label/cuda-11.8.0", "nvidia", "conda-forge", "pytorch"], "platforms" = ["linux-64"]}
    earlier:
      '2024-06-08': |
        dependencies = {"python" = ">=3.8,<3.11", "pip" = ">=24.0,<25", "cuda" = {"version" = "*", "channel" = "nvidia/label/cuda-11.8.0"}, "pytorch-cuda" = {"version" = "11.8.*", "channel" = "pytorch"}, "pytorch" = {"version" = ">=2.2.0,<2.3", "channel" = "pytorch"}, "torchvision" = {"version" = ">=0.17.0,<0.18", "channel" = "pytorch"}, "pyarrow" = ">=15.0.2,<15.1", "colmap" = ">=3.9.1,<3.10"}
        pypi-dependencies = {"nerfstudio" = {"path" = ".", "editable" = true}}
        project = {"name" = "nerfstudio", "channels" = ["nvidia/label/cuda-11.8.0", "nvidia", "conda-forge", "pytorch"], "platforms" = ["linux-64"]}
  pyproject.toml:
    changed: '2025-07-15'
    text: |
      [project]
      name = "nerfstudio"
      requires-python = ">=3.8.0"
      dependencies = ["appdirs>=1.4", "av>=9.2.0", "comet_ml>=3.33.8", "cryptography>=38", "tyro>=0.9.8", "gdown>=4.6.0", "ninja>=1.10", "h5py>=2.9.0", "imageio>=2.21.1", "importlib-metadata>=6.0.0; python_version < \"3.10\"", "ipywidgets>=7.6", "jaxtyping>=0.2.15", "jupyterlab>=3.3.4", "matplotlib>=3.6.0", "mediapy>=1.1.0", "msgpack>=1.0.4", "msgpack_numpy>=0.4.8", "nerfacc==0.5.2", "open3d>=0.16.0", "opencv-python-headless==4.10.0.84", "Pillow>=10.3.0", "plotly>=5.7.0", "protobuf<=5,!=3.20.0", "pymeshlab>=2022.2.post2; platform_machine != 'arm64' and platform_machine != 'aarch64'", "pymeshlab<2023.12.post2; sys_platform == 'win32' and platform_machine != 'arm64' and platform_machine != 'aarch64'", "pyngrok>=5.1.0", "python-socketio>=5.7.1", "pyquaternion>=0.9.9", "rawpy>=0.18.1; platform_machine != 'arm64'", "newrawpy>=1.0.0b0; platform_machine == 'arm64'", "requests", "rich>=12.5.1", "scikit-image>=0.19.3", "splines==0.3.0", "tensorboard>=2.13.0", "torch>=1.13.1", "torchvision>=0.14.1", "torchmetrics[image]>=1.0.1", "typing_extensions>=4.4.0", "viser==1.0.0", "nuscenes-devkit>=1.1.1", "wandb>=0.13.3", "xatlas", "trimesh>=3.20.2", "timm==0.6.7", "gsplat==1.4.0", "pytorch-msssim", "pathos", "packaging", "fpsample", "tensorly"]
      optional-dependencies = {"gen" = ["diffusers==0.16.1", "transformers==4.29.2", "accelerate==0.19.0", "bitsandbytes==0.39.0", "sentencepiece==0.1.99"], "dev" = ["pre-commit==3.3.2", "pytest==7.1.2", "pytest-xdist==2.5.0", "ruff==0.12.2", "sshconf==0.2.5", "pycolmap>=0.3.0", "diffusers==0.16.1", "opencv-stubs==0.0.7", "transformers==4.29.2", "pyright==1.1.331", "projectaria-tools>=1.3.1; sys_platform != 'win32'", "torch==2.7.1", "awscli==1.33.18"], "docs" = ["furo==2022.09.29", "ipython==8.6.0", "readthedocs-sphinx-search==0.1.2", "myst-nb==0.16.0", "nbconvert==7.2.5", "nbformat==5.9.2", "sphinx==5.2.1", "sphinxemoji==0.2.0", "sphinx-argparse==0.3.1", "sphinx-copybutton==0.5.0", "sphinx-design==0.2.0", "sphinxext-opengraph==0.6.3"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=61.0"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2025-04-04': |
        [project]
        name = "nerfstudio"
        requires-python = ">=3.8.0"
        dependencies = ["appdirs>=1.4", "av>=9.2.0", "comet_ml>=3.33.8", "cryptography>=38", "tyro>=0.9.8", "gdown>=4.6.0", "ninja>=1.10", "h5py>=2.9.0", "imageio>=2.21.1", "importlib-metadata>=6.0.0; python_version < \"3.10\"", "ipywidgets>=7.6", "jaxtyping>=0.2.15", "jupyterlab>=3.3.4", "matplotlib>=3.6.0", "mediapy>=1.1.0", "msgpack>=1.0.4", "msgpack_numpy>=0.4.8", "nerfacc==0.5.2", "open3d>=0.16.0", "opencv-python-headless==4.10.0.84", "Pillow>=10.3.0", "plotly>=5.7.0", "protobuf<=5,!=3.20.0", "pymeshlab>=2022.2.post2; platform_machine != 'arm64' and platform_machine != 'aarch64'", "pymeshlab<2023.12.post2; sys_platform == 'win32' and platform_machine != 'arm64' and platform_machine != 'aarch64'", "pyngrok>=5.1.0", "python-socketio>=5.7.1", "pyquaternion>=0.9.9", "rawpy>=0.18.1; platform_machine != 'arm64'", "newrawpy>=1.0.0b0; platform_machine == 'arm64'", "requests", "rich>=12.5.1", "scikit-image>=0.19.3", "splines==0.3.0", "tensorboard>=2.13.0", "torch>=1.13.1", "torchvision>=0.14.1", "torchmetrics[image]>=1.0.1", "typing_extensions>=4.4.0", "viser==0.2.7", "nuscenes-devkit>=1.1.1", "wandb>=0.13.3", "xatlas", "trimesh>=3.20.2", "timm==0.6.7", "gsplat==1.4.0", "pytorch-msssim", "pathos", "packaging", "fpsample", "tensorly"]
        optional-dependencies = {"gen" = ["diffusers==0.16.1", "transformers==4.29.2", "accelerate==0.19.0", "bitsandbytes==0.39.0", "sentencepiece==0.1.99"], "dev" = ["pre-commit==3.3.2", "pytest==7.1.2", "pytest-xdist==2.5.0", "ruff>=0.6.1", "sshconf==0.2.5", "pycolmap>=0.3.0", "diffusers==0.16.1", "opencv-stubs==0.0.7", "transformers==4.29.2", "pyright==1.1.331", "projectaria-tools>=1.3.1; sys_platform != 'win32'", "torch>=1.13.1,<2.2", "awscli==1.33.18"], "docs" = ["furo==2022.09.29", "ipython==8.6.0", "readthedocs-sphinx-search==0.1.2", "myst-nb==0.16.0", "nbconvert==7.2.5", "nbformat==5.9.2", "sphinx==5.2.1", "sphinxemoji==0.2.0", "sphinx-argparse==0.3.1", "sphinx-copybutton==0.5.0", "sphinx-design==0.2.0", "sphinxext-opengraph==0.6.3"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=61.0"]
        build-backend = "setuptools.build_meta"
