"""Downloading feeds and pretrained networks, and running those on onnxruntime."""

import os

# Unless this is set before it is imported, onnxruntime writes a device id and queues reports for Microsoft.
# Only this package may import it, which import-linter checks.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
