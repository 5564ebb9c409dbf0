name: utiasDSL/gym-pybullet-drones
commit: 90b178aba69b
field: robotics
group: held-out
framework: torch
calls:
- torch_numpy
- gymnasium
- +stable_baselines3:PPO
- +pybullet
own_modules:
- gym_pybullet_drones.examples.learn
python: '3.10'
by_hand: -e .
worked_on: 2023-10-25 2023-11-19 2023-11-20 2023-11-21 2023-11-26 2023-12-08 2023-12-09 2023-12-10 2023-12-11 2024-01-30
  2024-02-02 2024-03-24 2024-05-12 2024-06-02 2024-12-12 2024-12-30 2025-01-05 2025-02-10 2025-07-31 2025-08-30 2025-09-19
  2025-10-01 2025-10-03 2025-10-10 2025-10-18 2025-11-02 2026-03-26 2026-04-02 2026-04-14 2026-04-28
last_changed: '2026-05-05'
package: gym_pybullet_drones
imports: PIL cycler gymnasium.envs.registration matplotlib.pyplot numpy pkg_resources pybullet pybullet_data scipy.linalg
  scipy.optimize scipy.spatial.transform transforms3d.quaternions transforms3d.utils
readme: |-
  conda create python=3.10
  pip install -e .
files:
  pyproject.toml:
    changed: '2026-04-28'
    text: |
      [build-system]
      requires = ["poetry-core"]
      build-backend = "poetry.core.masonry.api"
      [tool.poetry]
      name = "gym-pybullet-drones"
      dependencies = {"python" = "^3.10", "numpy" = "^2.2", "scipy" = "^1.15", "transforms3d" = "^0.4", "matplotlib" = "^3.10", "pybullet" = "^3.2.7", "gymnasium" = "^1.2", "stable-baselines3" = "^2.8", "control" = "^0.10.2", "pytest" = "^9.0"}
      dev-dependencies = {}
      version = "1.0.0"
      description = ""
      authors = []
    earlier:
      '2023-08-01': |
        [build-system]
        requires = ["poetry-core"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "gym-pybullet-drones"
        dependencies = {"python" = "^3.10", "numpy" = "^1.24", "scipy" = "^1.10", "transforms3d" = "^0.4.1", "matplotlib" = "^3.7", "pytest" = "^7.3", "pybullet" = "^3.2.5", "gymnasium" = "^0.28", "stable-baselines3" = "^2.0.0"}
        dev-dependencies = {}
        version = "1.0.0"
        description = ""
        authors = []
      '2025-02-10': |
        [build-system]
        requires = ["poetry-core"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "gym-pybullet-drones"
        dependencies = {"python" = "^3.10", "numpy" = "^1.24", "scipy" = "^1.10", "transforms3d" = "^0.4.1", "matplotlib" = "^3.7", "pytest" = ">=7.3, <9.0", "pybullet" = "^3.2.5", "gymnasium" = "~=0.28", "stable-baselines3" = "^2.0.0"}
        dev-dependencies = {}
        version = "1.0.0"
        description = ""
        authors = []
      '2025-10-18': |
        [build-system]
        requires = ["poetry-core"]
        build-backend = "poetry.core.masonry.api"
        [tool.poetry]
        name = "gym-pybullet-drones"
        dependencies = {"python" = "^3.10", "numpy" = "^2.2", "scipy" = "^1.10", "transforms3d" = "^0.4.1", "matplotlib" = "^3.7", "pytest" = ">=7.3, <9.0", "pybullet" = "^3.2.5", "gymnasium" = "~=1.2", "stable-baselines3" = "^2.0.0", "control" = "^0.10.2"}
        dev-dependencies = {}
        version = "1.0.0"
        description = ""
        authors = []
