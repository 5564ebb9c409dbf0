name: black-forest-labs/flux
commit: 802fb4713906
field: diffusion
group: tuning
framework: torch
calls:
- t5
- clip_text
- +imwatermark:WatermarkEncoder
own_modules:
- flux.cli
python: '3.10'
by_hand: -e .
worked_on: 2024-08-01 2024-08-02 2024-08-03 2024-08-05 2024-08-06 2024-08-21 2024-09-13 2024-10-03 2024-10-08 2024-11-14
  2024-11-21 2025-01-09 2025-01-31 2025-06-25 2025-06-26 2025-07-31
last_changed: '2025-07-31'
package: flux
imports: PIL colored cv2 einops fire gradio huggingface_hub imwatermark numpy polygraphy.backend.common polygraphy.backend.trt
  requests safetensors.torch st_keyup streamlit streamlit_drawable_canvas tensorrt torch torchvision transformers
files:
  pyproject.toml:
    changed: '2025-06-26'
    text: |
      [project]
      name = "flux"
      requires-python = ">=3.10"
      dependencies = ["accelerate", "einops", "fire >= 0.6.0", "huggingface-hub", "safetensors", "sentencepiece", "transformers >= 4.45.2", "tokenizers", "protobuf", "requests", "invisible-watermark", "ruff == 0.6.8", "accelerate"]
      optional-dependencies = {"torch" = ["torch == 2.6.0", "torchvision"], "streamlit" = ["streamlit", "streamlit-drawable-canvas", "streamlit-keyup"], "gradio" = ["gradio"], "tensorrt" = ["tensorrt-cu12 == 10.12.0.36", "colored", "opencv-python-headless==4.8.0.74", "onnx >=1.18.0", "onnxruntime ~= 1.22.0", "onnxruntime-gpu ~= 1.22.0", "onnx-graphsurgeon", "polygraphy >= 0.49.22"], "all" = ["flux[gradio]", "flux[streamlit]", "flux[torch]"]}
      version = "1.0.0"
      [build-system]
      requires = ["setuptools>=64", "wheel", "setuptools_scm>=8"]
      build-backend = "setuptools.build_meta"
    earlier:
      '2024-08-03': |
        [project]
        name = "flux"
        requires-python = ">=3.10"
        dependencies = ["torch >= 2.0.0", "torchvision", "einops", "fire >= 0.6.0", "huggingface-hub", "safetensors", "sentencepiece", "transformers", "tokenizers", "protobuf", "requests", "invisible-watermark"]
        optional-dependencies = {"streamlit" = ["streamlit", "streamlit-keyup"], "gradio" = ["gradio"], "all" = ["flux[streamlit]", "flux[gradio]"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64", "wheel", "setuptools_scm>=8"]
        build-backend = "setuptools.build_meta"
      '2025-01-31': |
        [project]
        name = "flux"
        requires-python = ">=3.10"
        dependencies = ["einops", "fire >= 0.6.0", "huggingface-hub", "safetensors", "sentencepiece", "transformers", "tokenizers", "protobuf", "requests", "invisible-watermark", "ruff == 0.6.8"]
        optional-dependencies = {"torch" = ["torch == 2.5.1", "torchvision"], "streamlit" = ["streamlit", "streamlit-drawable-canvas", "streamlit-keyup"], "gradio" = ["gradio"], "tensorrt" = ["tensorrt-cu12 == 10.8.0.43", "colored", "cuda-python", "diffusers", "nvidia-modelopt[torch,onnx] ~= 0.19.0", "opencv-python ~= 4.8.0.74", "onnx ~= 1.17.0", "onnxruntime ~= 1.19.2", "onnx-graphsurgeon", "polygraphy ~= 0.49.9"], "all" = ["flux[gradio]", "flux[streamlit]", "flux[torch]"]}
        version = "1.0.0"
        [build-system]
        requires = ["setuptools>=64", "wheel", "setuptools_scm>=8"]
        build-backend = "setuptools.build_meta"
  setup.py:
    changed: '2024-08-01'
    text: |
      from setuptools import setup

      setup(
      )
