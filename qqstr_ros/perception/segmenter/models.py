"""The segmenter's networks, each loaded when it is first needed."""

import logging
from functools import cached_property, lru_cache

from qqstr_ros.perception.detectors.hub_model import HubModel
from qqstr_ros.perception.hub import choose_device
from qqstr_ros.perception.segmenter.dino import Dino
from qqstr_ros.perception.segmenter.sam import Sam
from qqstr_ros.perception.words.model import ZeroShot, zero_shot
from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.network import Network, load_network
from qqstr_ros.scene.parameters.perception import DetectorParameters

_LOG = logging.getLogger(__name__)
_CPU_SIZE, _GPU_SIZE = 384, 1024  # pixels
_CPU_INTERVAL = 0.1  # seconds


def _load_detector(model: str, device: str, resolution: int, threshold: float) -> HubModel:
    return HubModel(DetectorParameters(model=model, device=device, resolution=resolution, threshold=threshold))


# They hold no state, so the inputs of one command share them.
_sam, _dino, _detector = lru_cache(1)(Sam), lru_cache(1)(Dino), lru_cache(1)(_load_detector)


class Models:
    def __init__(self, parameters: DetectorParameters) -> None:
        self.parameters = parameters
        self._device = choose_device(parameters.device)
        self.interval = parameters.interval or _CPU_INTERVAL * (self._device == "cpu")  # between keyframes

    def load(self) -> None:
        """All of them, with the kernels that they need, by running them on a made-up picture."""
        from qqstr_ros.perception.segmenter.segmenter import rehearse

        rehearse(self)

    @cached_property
    def sam(self) -> Sam:
        size = self.parameters.segmenter_size or (_CPU_SIZE if self._device == "cpu" else _GPU_SIZE)
        return _sam(self.parameters.segmenter, size, self._device)

    @cached_property
    def dino(self) -> Dino:
        return _dino(self._device)

    @cached_property
    def detector(self) -> HubModel:
        return _detector(self.parameters.model, self._device, self.parameters.resolution, self.parameters.threshold)

    @cached_property
    def proposer(self) -> ZeroShot | None:
        if not self.parameters.words_model:
            return None
        model = zero_shot(self.parameters.words_model, self.parameters.device)
        try:
            model.load()
        except InputError as error:
            _LOG.warning("the segmenter will miss more objects: %s", error)
            return None
        return model

    @cached_property
    def judge(self) -> Network:
        return load_network("objects", self.parameters.weights)
