"""ONNX networks, each run on one core."""

import ctypes
import logging
import sys
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

import onnxruntime

from newsdesk.core.errors import FileError

Network: TypeAlias = onnxruntime.InferenceSession

# For a program that had imported onnxruntime before newsdesk.
onnxruntime.disable_telemetry_events()


def open_network(path: Path, content: bytes | None = None) -> Network:
    """`content` is the network itself, if the file holds it packed."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Plans are kept for each shape of input, and ours keep changing.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    try:
        network = Network(content or str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise FileError(path, "this is not an ONNX model, or it is damaged") from error
    if sys.platform == "linux":
        # glibc keeps what the weights took before they were packed, which is a third as much again.
        with suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
    return network


def quantise_lstms(source: Path, target: Path) -> None:
    """Write the network with integer weights in its LSTM layers."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    open_network(source)  # Names a damaged file.
    logging.disable(logging.WARNING)  # It advises a step that does nothing for these layers.
    try:
        # Given a path, this would write beside it, in a folder that may be read-only.
        # Seven-bit weights cannot overflow the integer sums of processors without VNNI.
        quantize_dynamic(onnx.load(source), target, ["LSTM"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
