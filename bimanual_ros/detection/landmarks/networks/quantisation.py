"""Turn the landmark network's convolutions into 8-bit ones, in memory. That halves its time.

The scheme is LiteRT's own: weights symmetric for each channel, activations asymmetric for each tensor.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bimanual_ros.geometry import Array

Operator = schema.BuiltinOperator
Range = tuple[float, float]

PIXEL_RANGE = (0.0, 1.0)
RELU6_RANGE = (0.0, 6.0)
SMALLEST_WEIGHT = 1e-4  # keeps the bias of a channel without weights within 32 bits


class NetworkGraph:
    """A network whose trunk of convolutions ends in a mean over the picture."""

    def __init__(self, content: bytes) -> None:
        self._model = schema.ModelT.InitFromPackedBuf(content, 0)
        self._graph = self._model.subgraphs[0]
        self._tensors = self._graph.tensors
        # The file stores half floats, and widens each with an operator.
        widenings = [each for each in self._graph.operators if self._kind(each) == Operator.DEQUANTIZE]
        self._weights = {each.outputs[0]: self._half_floats(each.inputs[0]) for each in widenings}
        layers = [each for each in self._graph.operators if self._kind(each) != Operator.DEQUANTIZE]
        split = [self._kind(layer) for layer in layers].index(Operator.MEAN)
        self._trunk, self._head = layers[:split], layers[split:]

    def unbounded_tensors(self) -> Iterator[int]:
        """Those whose range must be measured, since no ReLU6 or pooling gives it."""
        for layer in self._trunk:
            bounded = layer.builtinOptions.fusedActivationFunction == schema.ActivationFunctionType.RELU6
            if not bounded and self._kind(layer) != Operator.MAX_POOL_2D:
                yield int(layer.outputs[0])

    def expose(self, side: int) -> None:
        """Make the last layer of so many cells across an output too. It stays 8-bit."""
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
        for layer in self._head:
            for index in self._weights.keys() & set(layer.inputs):
                self._store(index, self._weights[index])
        self._graph.operators = [*self._trunk, self._back_to_floats(self._head[0]), *self._head]
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def _kind(self, layer: Any) -> int:
        code = self._model.operatorCodes[layer.opcodeIndex]
        return max(code.builtinCode, code.deprecatedBuiltinCode)

    def _half_floats(self, index: int) -> Array:
        tensor = self._tensors[index]
        buffer = self._model.buffers[tensor.buffer]
        values, buffer.data = buffer.data.view(np.float16), None
        tensor.shape = [0]
        return values.astype(np.float32)

    def _quantise_weights(self, layer: Any, channel_axis: int) -> None:
        source, kernel, bias = layer.inputs
        weights = self._weights[kernel].reshape(self._tensors[kernel].shape)
        others = tuple(axis for axis in range(weights.ndim) if axis != channel_axis)
        steps = np.maximum(np.abs(weights).max(axis=others, keepdims=True), SMALLEST_WEIGHT) / 127
        self._store(kernel, np.rint(weights / steps).astype(np.int8))
        self._set_steps(kernel, schema.TensorType.INT8, steps.ravel(), axis=channel_axis)
        bias_steps = steps.ravel() * self._tensors[source].quantization.scale[0]
        self._store(bias, np.rint(self._weights[bias] / bias_steps).astype(np.int32))
        self._set_steps(bias, schema.TensorType.INT32, bias_steps)

    def _set_range(self, index: int, limits: Range) -> None:
        low, high = limits
        step = (high - low) / 255
        self._set_steps(index, schema.TensorType.INT8, np.array([step]), zero=round(-128 - low / step))

    def _set_steps(self, index: int, kind: int, steps: Array, zero: int = 0, axis: int = 0) -> None:
        tensor = self._tensors[index]
        tensor.type, tensor.quantization = kind, schema.QuantizationParametersT()
        tensor.quantization.scale = steps.astype(np.float32)
        tensor.quantization.zeroPoint = np.full(len(steps), zero, np.int64)
        tensor.quantization.quantizedDimension = axis

    def _store(self, index: int, values: Array) -> None:
        buffer: Any = schema.BufferT()  # its `data` is annotated as a list, but an array packs too
        buffer.data = np.frombuffer(values.tobytes(), np.uint8)
        self._tensors[index].buffer = len(self._model.buffers)
        self._model.buffers.append(buffer)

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
