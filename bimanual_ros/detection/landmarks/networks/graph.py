"""A network's layers and weights, to be rewritten in memory.

The 8-bit scheme is LiteRT's own: weights symmetric for each channel, activations asymmetric for each tensor.
"""

from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bimanual_ros.geometry import Array

Operator = schema.BuiltinOperator

SMALLEST_WEIGHT = 1e-4  # keeps the bias of a channel without weights within 32 bits
WIDE = 128  # channels; converting a narrower layer's input to 8 bits takes as long as it saves


class NetworkGraph:
    """Each method that returns the network's bytes uses the graph up."""

    def __init__(self, content: bytes) -> None:
        self._model = schema.ModelT.InitFromPackedBuf(content, 0)
        self._graph = self._model.subgraphs[0]
        self._tensors = self._graph.tensors
        # The file stores half floats, and widens each with an operator.
        widenings = [each for each in self._graph.operators if self._kind(each) == Operator.DEQUANTIZE]
        self._weights = {each.outputs[0]: self._half_floats(each.inputs[0]) for each in widenings}
        self._layers = [each for each in self._graph.operators if self._kind(each) != Operator.DEQUANTIZE]

    def packed(self) -> bytes:
        for index, values in self._weights.items():
            self._store(index, values)
        self._graph.operators = self._layers
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def with_eight_bit_weights(self) -> bytes:
        """In the wide convolutions. LiteRT then finds the range of their input on each run, so none is measured."""
        for layer in self._layers:
            if self._kind(layer) == Operator.CONV_2D and self._tensors[layer.inputs[1]].shape[-1] >= WIDE:
                self._quantise_kernel(layer.inputs[1], channel_axis=0)
        return self.packed()

    def _kind(self, layer: Any) -> int:
        code = self._model.operatorCodes[layer.opcodeIndex]
        return max(code.builtinCode, code.deprecatedBuiltinCode)

    def _half_floats(self, index: int) -> Array:
        tensor = self._tensors[index]
        buffer = self._model.buffers[tensor.buffer]
        values, buffer.data = buffer.data.view(np.float16), None
        shape, tensor.shape = tensor.shape, [0]
        return values.astype(np.float32).reshape(shape)

    def _quantise_kernel(self, index: int, channel_axis: int) -> Array:
        """Returns each channel's step."""
        weights = self._weights[index]
        others = tuple(axis for axis in range(weights.ndim) if axis != channel_axis)
        steps = np.maximum(np.abs(weights).max(axis=others, keepdims=True), SMALLEST_WEIGHT) / 127
        self._weights[index] = np.rint(weights / steps).astype(np.int8)
        self._set_steps(index, schema.TensorType.INT8, steps.ravel(), axis=channel_axis)
        return steps.ravel()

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
