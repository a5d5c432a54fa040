"""The shipped weights, and the code that runs ONNX files."""
