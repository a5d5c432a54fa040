PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
FONTS := allerta b612 bebas-neue cabin cantarell clear-sans crosextra-carlito dejavu-core \
	dejavu-extra freefont-ttf hack inter jetbrains-mono karla lato league-mono league-spartan \
	liberation manrope national-park ocr-b open-sans opendin osifont paratype play quicksand \
	roadgeek roboto-unhinted routed-gothic sil-andika urw-base35
# A mirror's setup may give a wait of years, which overflows in the model hub's HTTP client.
export HF_HUB_ETAG_TIMEOUT := 3600

.PHONY: demo test lint fonts servers models benchmark benchmark-depth benchmark-tracks \
	benchmark-scaling benchmark-live

demo: .venv/installed
	$(BIN)/herdmark demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/installed-dev .venv/installed-train
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Debian or Ubuntu, as root.
fonts:
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends $(addprefix fonts-,$(FONTS))

# What the tests of the service run against. Debian, as root, with micromamba.
servers: build/mediamtx/bin/mediamtx
	apt-get install -y -qq --no-install-recommends mosquitto chromium

build/mediamtx/bin/mediamtx:
	micromamba create -y -q -p $(CURDIR)/build/mediamtx -c conda-forge mediamtx=1.17

# make models DATA=folder [MODELS="reader aligner"]
models: .venv/installed-train
	MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=4000000000 \
		$(BIN)/python -m herdmark.training "$(DATA)" $(MODELS)

# make benchmark [VIDEO=file]
benchmark: .venv/installed build/peer/installed
	$(BIN)/python benchmarks/speed.py --peer-python build/peer/bin/python $(if $(VIDEO),"$(VIDEO)")

benchmark-depth: .venv/installed build/depth-peer/installed
	$(BIN)/python benchmarks/depth_speed.py --peer-python build/depth-peer/bin/python

# make benchmark-tracks [CUT_OUTS=folder] [MOTION=gt.txt]
benchmark-tracks: .venv/installed build/tracks-peer/installed
	$(BIN)/python benchmarks/track_speed.py
	$(BIN)/python benchmarks/writer_ceiling.py
	$(BIN)/python benchmarks/rendered_pens.py $(if $(CUT_OUTS),--cut-outs "$(CUT_OUTS)")
	$(if $(MOTION),$(BIN)/python benchmarks/real_motion.py "$(MOTION)" --peer-python build/tracks-peer/bin/python)

benchmark-scaling: .venv/installed
	$(BIN)/python benchmarks/scaling.py

# It takes an hour, and needs `make servers`.
benchmark-live: .venv/installed-dev
	$(BIN)/pip install -q -e '.[realsense]'
	$(BIN)/python benchmarks/page_speed.py
	$(BIN)/python benchmarks/live_names.py
	$(BIN)/python benchmarks/fault_drill.py
	$(BIN)/python benchmarks/soak.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

.venv/installed-train: .venv/installed
	$(BIN)/pip install -q -e '.[train,realsense,cluster]'
	touch $@

# The peer is AGPL, so it lives in an environment of its own. It needs no torchvision to export.
build/peer/installed:
	$(PYTHON) -m venv build/peer
	build/peer/bin/pip install -q torch av matplotlib omegaconf onnx opencv-python-headless \
		openvino colorlog pillow polars psutil pyclipper pyyaml requests scipy shapely six tqdm
	build/peer/bin/pip install -q --no-deps rapidocr torchvision ultralytics
	touch $@

build/depth-peer/installed:
	$(PYTHON) -m venv build/depth-peer
	build/depth-peer/bin/pip install -q open3d
	touch $@

build/tracks-peer/installed:
	$(PYTHON) -m venv build/tracks-peer
	build/tracks-peer/bin/pip install -q trackers
	touch $@
