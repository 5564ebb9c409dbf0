name: MouseLand/cellpose
commit: 849ca11f1788
field: biology
group: tuning
framework: torch
calls:
- torch_numpy
- opencv
- vision
- +fastremap
- +tifffile
- +segment_anything
own_modules:
- cellpose.models
- cellpose.train
python: '3.10'
by_hand: -e .
worked_on: 2025-06-27 2025-06-30 2025-07-03 2025-07-04 2025-07-21 2025-07-31 2025-08-01 2025-08-22 2025-09-12 2025-09-25
  2025-09-26 2025-10-16 2025-10-23 2025-11-01 2025-11-10 2025-11-11 2025-11-12 2025-11-24 2025-11-25 2025-12-02 2026-01-08
  2026-02-09 2026-02-14 2026-02-23 2026-02-24 2026-03-02 2026-03-07 2026-03-10 2026-03-12 2026-03-16
last_changed: '2026-03-16'
imports: benchmarks bioimageio.core bioimageio.spec.common bioimageio.spec.model.v0_5 csbdeep.data csbdeep.io csbdeep.models
  csbdeep.utils.tf cv2 dask dask_image.ndmeasure dask_jobqueue datasets distributed fastremap fig_utils fill_voids ij.gui
  ij.plugin.frame imagecodecs imgaug java.awt mask matplotlib.colors matplotlib.gridspec matplotlib.patheffects matplotlib.pyplot
  matplotlib.transforms mrcnn.config mxnet n2v.internals.N2V_DataGenerator n2v.models natsort numpy pyqtgraph pytest qtpy.QtGui
  qtpy.QtWidgets roifile scipy.ndimage scipy.optimize scipy.sparse scipy.spatial scipy.stats segment_anything semantic
  skimage.io stardist superqt tifffile torch.fft torch.nn.functional torch.optim torch.utils.data torchvision.transforms
  tqdm train_subsets yaml zarr
readme: |-
  conda create python=3.10
  pip install cellpose
  pip install notebook
  pip install matplotlib
  pip install -e .
files:
  environment.yml:
    changed: '2025-04-08'
    text: |
      dependencies:
      - python==3.8.5
      - pip
      - pip:
        - qtpy
        - numpy>=1.20.0
        - scipy
        - torch>=1.6
        - opencv-python-headless
        - pyqtgraph>=0.11.0rc0
        - natsort
        - google-cloud-storage
        - tqdm
        - tifffile
        - fastremap
        - cellpose
        - roifile
        - pyqt5
        - dask
        - distributed
        - dask-image
        - pyyaml
        - zarr
        - dask_jobqueue
        - bokeh
        - fill-voids
  setup.py:
    changed: '2025-05-02'
    text: |
      from setuptools import setup

      setup(
          name='cellpose',
          install_requires=['numpy>=1.20.0', 'scipy', 'natsort', 'tifffile', 'tqdm', 'torch>=1.6', 'torchvision', 'opencv-python-headless', 'fastremap', 'imagecodecs', 'roifile', 'fill-voids', 'segment_anything'],
          packages=[],
      )
