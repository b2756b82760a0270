"""From data to weights. It needs torch, numpy and safetensors, and nothing else from outside."""
