# Everything goes into .venv, ROS included. On a robot that has ROS 2, use colcon instead: see docs/robot.md.

VENV := .venv
BIN := $(VENV)/bin
INSTALL := -m pip install --quiet --no-compile --disable-pip-version-check
EDITABLE := --config-settings editable_mode=compat --editable
SITE := $(VENV)/lib/python3*/site-packages
# setup.py names the OpenCV wheel that mediapipe asks for. On a machine without libGL its headless twin replaces it.
FIT_OPENCV := $(BIN)/python -c 'import cv2' 2>/dev/null || { \
  $(BIN)/python -m pip uninstall --quiet --yes opencv-contrib-python opencv-python-headless 2>/dev/null && \
  $(BIN)/python $(INSTALL) --no-deps opencv-python-headless; }
# Similari, the fastest peer on few boxes, has no build for a later Python.
PEERS_BASE ?= python3.12
# The tests that feed the kernels odd input run with every index checked.
BOUNDED := test/test_properties.py test/nodes/test_convert_properties.py test/srr/test_invariants.py test/sra/test_inputs.py

# A sourced ROS install must not mix with the wheels, and nothing started here leaves this machine.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: demo test test-slow lint kernels bounded setup setup-all benchmark settings clean

demo: setup
	$(BIN)/qqstr demo --ros

test: setup-all
	@$(MAKE) --no-print-directory --jobs 2 --output-sync bounded kernels lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile -m 'not slow' $(addprefix --ignore=,$(BOUNDED))

test-slow: setup-all
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 -m slow

lint:
	$(BIN)/ruff format --check --quiet
	$(BIN)/ruff check --quiet
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# Else each of pytest's workers would compile them.
kernels:
	$(BIN)/qqstr prepare

bounded:
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest $(BOUNDED)

setup: $(VENV)/light.done $(VENV)/messages.done

setup-all: setup $(VENV)/all.done

benchmark: setup-all $(VENV)/peers.done
	PEERS_PYTHON=$(VENV)/peers/bin/python $(BIN)/python -m benchmarks

settings: setup
	$(BIN)/python -m qqstr_ros.nodes.defaults config/tracker.yaml

clean:
	rm -rf $(VENV) build install log out *.egg-info

$(VENV)/pyvenv.cfg:
	@python=$$(sh resource/check_prerequisites.sh) && "$$python" -m venv $(VENV)

$(VENV)/light.done: setup.py requirements/ros.txt | $(VENV)/pyvenv.cfg
	@echo "Installing the libraries and ROS 2 into $(VENV)"
	@$(BIN)/python $(INSTALL) --requirement requirements/ros.txt $(EDITABLE) .
	@$(FIT_OPENCV)
	@# The wheels' CMake files name the include folders of the machine that built them.
	@includes=$$($(BIN)/python -c 'import numpy, sysconfig; print(sysconfig.get_path("include"), numpy.get_include(), sep=";")') && \
	  grep -rlZ --include='*.cmake' '"/opt/python/cp3' $(VENV)/share | xargs -0r sed -i "s#\"/opt/python/cp3[^\"]*\"#\"$$includes\"#"
	@touch $@

$(VENV)/messages.done: CMakeLists.txt package.xml $(wildcard msg msg/* srv srv/* config launch resource/*.in) | $(VENV)/light.done
	@echo "Building the messages"
	@prefix="$$PWD/$(VENV)" && PATH="$$prefix/bin:$$PATH" AMENT_PREFIX_PATH="$$prefix" CMAKE_PREFIX_PATH="$$prefix" MAKEFLAGS=-j$$(nproc) \
	  colcon --log-base /dev/null build --paths . --build-base $(VENV)/build --install-base $(VENV) --merge-install --symlink-install \
	  --event-handlers console_direct+ --cmake-args -DBUILD_TESTING=OFF "-DPython3_EXECUTABLE=$$prefix/bin/python" \
	  >$(VENV)/build.log 2>&1 || { tail -n 30 $(VENV)/build.log; exit 1; }
	@# Leave the package to the checkout, which then finds the messages here.
	@rm -rf $(SITE)/qqstr_ros/__init__.py $(SITE)/qqstr_ros-*.egg-info
	@touch $@

$(VENV)/all.done: setup.py requirements/test.txt | $(VENV)/messages.done
	@echo "Installing every extra into $(VENV); torch is several GB"
	@$(BIN)/python $(INSTALL) --requirement requirements/ros.txt --requirement requirements/test.txt \
	  $(EDITABLE) '.[realsense,hands,neural,train]'
	@$(FIT_OPENCV)
	@touch $@

$(VENV)/peers.done: requirements/peers.txt | $(VENV)/pyvenv.cfg
	@echo "Installing the other trackers into $(VENV)/peers"
	@$(PEERS_BASE) -m venv $(VENV)/peers
	@$(VENV)/peers/bin/python $(INSTALL) --requirement $<
	@touch $@
