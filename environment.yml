name: wavecast
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  # conda picks a CUDA build only where it finds a driver.
  - pytorch>=2.5
  - cachetools>=6
  - dask-core
  - filelock
  - h5py
  - jinja2
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2
  - pandas>=3
  - pillow
  - psutil
  - pydantic>=2
  - pyyaml
  - safetensors
  - scipy>=1.15
  - tqdm
  - xarray>=2025.1
  - zarr>=3.2
  - pip
  # This brings Snakemake and its Slurm plugin, which conda-forge lacks, and the test tools.
  - pip: ["--editable .[dev]"]
