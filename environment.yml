# conda env create -f environment.yml && conda activate ethobook && pip install --no-deps -e .
name: ethobook
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  # analysis
  - joblib>=1.4
  - matplotlib-base>=3.10
  - numba>=0.61
  - numpy>=2
  - pandas>=2.2
  - py-xgboost>=3=cpu*
  - pytorch-cpu>=2.6
  - pywavelets>=1.8
  - scikit-learn>=1.7
  - scipy>=1.14
  - seaborn-base>=0.13.2
  - statsmodels>=0.14.4
  - tensorly>=0.8
  - threadpoolctl>=3.5
  - xarray>=2025.1
  # files and downloads
  - beautifulsoup4>=4.12
  - filelock>=3.16
  - h5py>=3.12
  - pooch>=1.8
  - py7zr>=0.22
  - python-calamine>=0.3
  - requests>=2.32
  # running and rendering
  - ipykernel>=7.4
  - ipywidgets>=8.1
  - jupyter-book>=1.0.4,<2
  - jupyter_client>=8.10
  - jupyterlab>=4.3
  - jupytext>=1.17
  - papermill>=2.6
  # tests
  - distributed
  - hypothesis
  - openpyxl
  - pytest
  - pytest-xdist
  - pip: [latex2mathml>=3.77, playwright, sphinx-mathjax-offline]
