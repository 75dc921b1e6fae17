"""Make a landmark network quicker: without its dead channels, and with 8-bit convolutions."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bimanual_ros.detection.landmarks.networks.graph import NetworkGraph, Operator
from bimanual_ros.geometry import Array

Range = tuple[float, float]

PIXEL_RANGE = (0.0, 1.0)
RELU6_RANGE = (0.0, 6.0)
DEAD_WEIGHT = 1e-5  # training left over half of the larger network's last channels with none above this
CHANNEL_STEP = 16  # vector instructions take so many channels at once


class LandmarkGraph(NetworkGraph):
    """A network whose trunk of convolutions ends in a mean over the picture."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        split = [self._kind(layer) for layer in self._layers].index(Operator.MEAN)
        self._trunk, self._head = self._layers[:split], self._layers[split:]

    def drop_dead_channels(self) -> None:
        """From the blocks at the coarsest scale. Each widens its input, filters every channel, and narrows it again."""
        coarsest = self._tensors[self._trunk[-1].outputs[0]].shape[1]
        for widening, filtering in itertools.pairwise(self._trunk):
            source = self._tensors[filtering.inputs[0]]
            if self._kind(filtering) != Operator.DEPTHWISE_CONV_2D or source.shape[1] != coarsest:
                continue
            readers = [layer for layer in self._trunk if layer.inputs[0] == filtering.outputs[0]]
            outputs = [widening.outputs[0], filtering.outputs[0]]
            if not readers:  # the last block, which the head reads through the mean
                readers = [layer for layer in self._head if self._kind(layer) == Operator.FULLY_CONNECTED]
                outputs.append(self._head[0].outputs[0])
            kernels = [layer.inputs[1] for layer in readers]
            strengths = np.abs(np.vstack([self._weights[at].reshape(-1, source.shape[-1]) for at in kernels])).max(
                axis=0
            )
            count = math.ceil(np.count_nonzero(strengths > DEAD_WEIGHT) / CHANNEL_STEP) * CHANNEL_STEP
            kept = np.sort(np.argsort(-strengths, kind="stable")[:count])
            self._keep_channels(widening.inputs[1], kept, axis=0)
            for index in (widening.inputs[2], *filtering.inputs[1:], *kernels, *outputs):
                self._keep_channels(index, kept, axis=-1)

    def _keep_channels(self, index: int, kept: Array, axis: int) -> None:
        tensor = self._tensors[index]
        if index in self._weights:
            self._weights[index] = self._weights[index].take(kept, axis)
        tensor.shape, tensor.shapeSignature = list(tensor.shape), None
        tensor.shape[axis] = len(kept)

    def unbounded_tensors(self) -> Iterator[int]:
        """Those whose range must be measured, since no ReLU6 or pooling gives it."""
        for layer in self._trunk:
            bounded = layer.builtinOptions.fusedActivationFunction == schema.ActivationFunctionType.RELU6
            if not bounded and self._kind(layer) != Operator.MAX_POOL_2D:
                yield int(layer.outputs[0])

    def expose(self, side: int) -> None:
        """Make the last layer of so many cells across an output too. In an 8-bit network it stays 8-bit."""
        layers = (layer.outputs[0] for layer in reversed(self._trunk))
        self._graph.outputs = [*self._graph.outputs, next(at for at in layers if self._tensors[at].shape[1] == side)]

    def quantised(self, measured: Sequence[Range]) -> bytes:
        """Its input is then a pixel's value less 128, and its outputs are still floats."""
        ranges = dict(zip(self.unbounded_tensors(), measured, strict=True))
        self._set_range(self._graph.inputs[0], PIXEL_RANGE)
        for layer in self._trunk:
            kind, output = self._kind(layer), layer.outputs[0]
            if kind == Operator.MAX_POOL_2D:
                ranges[output] = ranges[layer.inputs[0]]
            self._set_range(output, ranges.get(output, RELU6_RANGE))
            if kind in (Operator.CONV_2D, Operator.DEPTHWISE_CONV_2D):
                self._quantise_weights(layer, channel_axis=0 if kind == Operator.CONV_2D else 3)
        self._layers = [*self._trunk, self._back_to_floats(self._head[0]), *self._head]
        return self.packed()

    def _quantise_weights(self, layer: Any, channel_axis: int) -> None:
        source, kernel, bias = layer.inputs
        bias_steps = self._quantise_kernel(kernel, channel_axis) * self._tensors[source].quantization.scale[0]
        self._weights[bias] = np.rint(self._weights[bias] / bias_steps).astype(np.int32)
        self._set_steps(bias, schema.TensorType.INT32, bias_steps)

    def _set_range(self, index: int, limits: Range) -> None:
        low, high = limits
        step = (high - low) / 255
        self._set_steps(index, schema.TensorType.INT8, np.array([step]), zero=round(-128 - low / step))

    def _back_to_floats(self, reader: Any) -> Any:
        """An operator to stand between the trunk and its `reader`."""
        floats, widening = schema.TensorT(), schema.OperatorT()
        floats.shape = self._tensors[reader.inputs[0]].shape
        widening.opcodeIndex = next(
            each.opcodeIndex for each in self._graph.operators if self._kind(each) == Operator.DEQUANTIZE
        )
        widening.inputs, widening.outputs = [reader.inputs[0]], [len(self._tensors)]
        reader.inputs = [len(self._tensors), *reader.inputs[1:]]
        self._tensors.append(floats)
        return widening
