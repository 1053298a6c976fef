"""Makes the sample bulletins from their scripts. Not part of the installed program."""

import os

# Unless this is set before it is imported, onnxruntime writes a device id and queues reports.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
