"""Small models that read text on this computer, through onnxruntime."""
