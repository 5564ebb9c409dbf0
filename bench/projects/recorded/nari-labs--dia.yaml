name: nari-labs/dia
commit: 876125e461a0
field: speech
group: tuning
framework: torch
calls:
- torch_step
- torch_numpy
- audio_file
- +dac:DAC
- +pydantic:BaseModel
- +gradio
python: '3.10'
by_hand: -e .
left_out:
- download.pytorch.org/whl/cu126
worked_on: 2025-04-19 2025-04-21 2025-04-22 2025-04-23 2025-04-24 2025-04-26 2025-05-02 2025-05-03 2025-05-04 2025-05-12
  2025-05-13 2025-05-15 2025-05-19 2025-05-21 2025-05-27 2025-05-28 2025-06-27 2025-06-28
last_changed: '2025-11-19'
package: nari_tts
imports: gradio huggingface_hub numpy pydantic soundfile torch.nn.functional torchaudio transformers
files:
  .python-version:
    changed: '2025-04-19'
    text: |
      3.10
  pyproject.toml:
    changed: '2025-04-26'
    text: |
      [dependency-groups]
      dev = ["ninja>=1.11.1.4", "packaging>=25.0"]
      [project]
      name = "nari-tts"
      requires-python = ">=3.10"
      dependencies = ["descript-audio-codec>=1.0.0", "gradio>=5.25.2", "huggingface-hub>=0.30.2", "numpy>=2.2.4", "pydantic>=2.11.3", "safetensors>=0.5.3", "soundfile>=0.13.1", "torch==2.6.0", "torchaudio==2.6.0", "triton==3.2.0 ; sys_platform == 'linux'", "triton-windows==3.2.0.post18 ; sys_platform == 'win32'"]
      version = "1.0.0"
      [build-system]
      requires = ["hatchling"]
      build-backend = "hatchling.build"
  uv.lock:
    changed: '2025-04-26'
    pins: absl-py==2.2.2 aiofiles==24.1.0 annotated-types==0.7.0 anyio==4.9.0 argbind==0.3.9 asttokens==3.0.0 audioop-lts==0.2.1
      audioread==3.0.1 certifi==2025.1.31 cffi==1.17.1 charset-normalizer==3.4.1 click==8.1.8 colorama==0.4.6 contourpy==1.3.2
      cycler==0.12.1 decorator==5.2.1 descript-audio-codec==1.0.0 descript-audiotools==0.7.2 docstring-parser==0.16 einops==0.8.1
      exceptiongroup==1.2.2 executing==2.2.0 fastapi==0.115.12 ffmpy==0.5.0 filelock==3.18.0 fire==0.7.0 flatten-dict==0.4.2
      fonttools==4.57.0 fsspec==2025.3.2 future==1.0.0 gradio==5.25.2 gradio-client==1.8.0 groovy==0.1.2 grpcio==1.71.0
      h11==0.14.0 httpcore==1.0.8 httpx==0.28.1 huggingface-hub==0.30.2 idna==3.10 importlib-resources==6.5.2 ipython==8.35.0
      ipython==9.1.0 ipython-pygments-lexers==1.1.1 jedi==0.19.2 jinja2==3.1.6 joblib==1.4.2 julius==0.2.7 kiwisolver==1.4.8
      lazy-loader==0.4 librosa==0.11.0 llvmlite==0.44.0 markdown==3.8 markdown-it-py==3.0.0 markdown2==2.5.3 markupsafe==3.0.2
      matplotlib==3.10.1 matplotlib-inline==0.1.7 mdurl==0.1.2 mpmath==1.3.0 msgpack==1.1.0 networkx==3.4.2 ninja==1.11.1.4
      numba==0.61.2 numpy==2.2.5 orjson==3.10.16 packaging==25.0 pandas==2.2.3 parso==0.8.4 pexpect==4.9.0 pillow==11.2.1
      platformdirs==4.3.7 pooch==1.8.2 prompt-toolkit==3.0.51 protobuf==3.19.6 ptyprocess==0.7.0 pure-eval==0.2.3 pycparser==2.22
      pydantic==2.11.3 pydantic-core==2.33.1 pydub==0.25.1 pygments==2.19.1 pyloudnorm==0.1.1 pyparsing==3.2.3 pystoi==0.4.1
      python-dateutil==2.9.0.post0 python-multipart==0.0.20 pytz==2025.2 pyyaml==6.0.2 randomname==0.2.1 requests==2.32.3
      rich==14.0.0 ruff==0.11.6 safehttpx==0.1.6 safetensors==0.5.3 scikit-learn==1.6.1 scipy==1.15.2 semantic-version==2.10.0
      setuptools==79.0.0 shellingham==1.5.4 six==1.17.0 sniffio==1.3.1 soundfile==0.13.1 soxr==0.5.0.post1 stack-data==0.6.3
      standard-aifc==3.13.0 standard-chunk==3.13.0 standard-sunau==3.13.0 starlette==0.46.2 sympy==1.13.1 tensorboard==2.19.0
      tensorboard-data-server==0.7.2 termcolor==3.0.1 threadpoolctl==3.6.0 tomlkit==0.13.2 torch==2.6.0 torch-stoi==0.2.3
      torchaudio==2.6.0 tqdm==4.67.1 traitlets==5.14.3 triton==3.2.0 triton-windows==3.2.0.post18 typer==0.15.2 typing-extensions==4.13.2
      typing-inspection==0.4.0 tzdata==2025.2 urllib3==2.4.0 uvicorn==0.34.2 wcwidth==0.2.13 websockets==15.0.1 werkzeug==3.1.3
