name: Totoro97/NeuS
commit: 6e0a2309d3f8
field: 3D
group: held-out
framework: torch
calls:
- torch_step
- opencv
- summary_writer
- mesh
own_modules:
- exp_runner
by_hand: -r requirements.txt
worked_on: 2021-08-22 2021-11-25 2022-06-12
last_changed: '2024-02-28'
imports: colmap_read_model colmap_wrapper cv2 icecream imageio mcubes numpy pose_utils pyhocon scipy.spatial.transform
  skimage.transform torch.nn.functional torch.utils.tensorboard tqdm trimesh
files:
  requirements.txt:
    changed: '2021-08-22'
    text: |
      trimesh==3.9.8
      numpy==1.19.2
      pyhocon==0.3.57
      icecream==2.1.0
      opencv_python==4.5.2.52
      tqdm==4.50.2
      torch==1.8.0
      scipy==1.7.0
      PyMCubes==0.1.2
