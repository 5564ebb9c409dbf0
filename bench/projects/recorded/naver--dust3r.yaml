name: naver/dust3r
commit: 4c24a6ebf048
field: 3D
group: tuning
framework: torch
calls:
- vision
- opencv
- mesh
- summary_writer
- +roma
- +gradio
own_modules:
- dust3r.inference
- dust3r.utils.image
- dust3r.cloud_opt
python: '3.11'
by_hand: -r requirements.txt
worked_on: 2024-03-11 2024-03-16 2024-03-28 2024-04-02 2024-04-03 2024-04-04 2024-04-08 2024-04-11 2024-04-15 2024-04-16
  2024-04-17 2024-05-07 2024-05-16 2024-05-17 2024-06-14 2024-06-17 2024-06-19 2024-06-20 2024-07-11 2024-07-12 2024-07-15
  2024-07-16 2024-07-22 2024-07-23 2024-07-31 2024-08-02 2024-09-20 2025-04-03 2025-06-26 2025-07-01
last_changed: '2025-07-01'
imports: PIL.Image PIL.ImageOps croco.utils.misc cv2 einops gradio h5py habitat_renderer.habitat_sim_envmaps_renderer
  habitat_sim huggingface_hub kapture.core kapture.io.csv kapture.io.records kapture_localization.utils.pairsfile matplotlib.pyplot
  models.blocks models.croco models.dpt_block numpy packaging pyrender quaternion roma scipy.io scipy.sparse scipy.spatial.transform
  tensorflow.compat.v1 torch.backends.cudnn torch.nn.functional torch.utils.tensorboard torchvision.transforms tqdm.auto
  trimesh.exchange.ply
readme: conda create python=3.11
files:
  requirements.txt:
    changed: '2024-04-16'
    text: |
      torch
      torchvision
      roma
      gradio
      matplotlib
      tqdm
      opencv-python
      scipy
      einops
      trimesh
      tensorboard
      pyglet<2
      huggingface-hub[torch]>=0.22
