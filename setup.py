"""The pip package: the library and the command line. colcon builds the ROS package from CMakeLists.txt."""

from xml.etree import ElementTree

from setuptools import find_packages, setup

package = ElementTree.parse("package.xml")

setup(
    name=package.findtext("name"),
    version=package.findtext("version"),
    description=package.findtext("description"),
    license=package.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["qqstr_ros*"]),
    package_data={"": ["*.onnx", "*.npz", "*.html", "*.css", "*.js", "*.xml", "py.typed"], "qqstr_ros": ["weights/*"]},
    entry_points={"console_scripts": ["qqstr = qqstr_ros.cli.main:main"]},
    install_requires=[
        "av>=14.1",
        "chardet>=7.8",
        "jinja2>=3.1",
        "joblib>=1.4",
        "matplotlib>=3.6",
        "motmetrics>=1.4",
        "mujoco-core>=4.2; python_version >= '3.11'",
        "natsort>=8",
        "numba>=0.60",
        "numpy>=1.26",
        "onnxruntime>=1.18",
        # The wheel that mediapipe asks for, as two OpenCV wheels overwrite each other. A Jetson keeps its own.
        "opencv-contrib-python>=4.10; 'tegra' not in platform_release",
        "pandas>=2.1",
        "pillow>=10.1",
        "platformdirs>=4",
        "polars>=2",
        "pydantic>=2.7",
        "pyyaml>=6",
        "rosbags>=0.11",
        "scipy>=1.11",
        "tqdm>=4.66",
        "typing-extensions",
    ],
    extras_require={
        "realsense": ["pyrealsense2>=2.56"],
        # The last release that carries its weights and sends no usage metrics. It has no build for a later Python.
        "hands": ["mediapipe==0.10.21; python_version < '3.13'"],
        "neural": ["onnx", "onnxscript", "timm", "torch>=2.5", "torchvision", "transformers>=5"],
        "train": ["onnx", "onnxscript", "torch>=2.5"],
    },
)
