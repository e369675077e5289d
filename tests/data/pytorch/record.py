"""Saves a PyTorch model in two shards, with its layers' outputs, for tests/training/published.rs.

Run it here, with PyTorch installed. Every size that can be is the same, so that no shape shows a wrong layout.
"""

import json
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

torch.manual_seed(0)
model = nn.ModuleDict(
    {
        "linear": nn.Linear(4, 4),
        "conv": nn.Conv2d(4, 4, 4, stride=2, padding=2, bias=False),
        "line": nn.Conv1d(4, 4, 4, padding=1),
        "spread": nn.ConvTranspose2d(4, 4, 4, stride=2, padding=1),
        "batch_norm": nn.BatchNorm2d(4),
        "layer_norm": nn.LayerNorm(4),
        "gru": nn.GRU(4, 4, batch_first=True),
        "lstm": nn.LSTM(4, 4, batch_first=True),
        "attention": nn.MultiheadAttention(4, 2, batch_first=True),
    }
).eval()
weights = model.state_dict()
for key, weight in weights.items():
    if weight.is_floating_point():
        weight.uniform_(0.01 if key.endswith("running_var") else -1, 1)

# Channels last, as this library has them.
images, steps = torch.rand(2, 4, 4, 4) - 0.5, torch.rand(2, 4, 4) - 0.5
planes = images.permute(0, 3, 1, 2)
outputs = {name: model[name](planes).permute(0, 2, 3, 1) for name in ["conv", "spread", "batch_norm"]}
outputs |= {name: model[name](steps) for name in ["linear", "layer_norm"]}
outputs |= {name: model[name](steps)[0] for name in ["gru", "lstm"]}
outputs |= {
    "line": model["line"](steps.mT).mT,
    "attention": model["attention"](steps, steps, steps)[0],
    "max_pool": nn.MaxPool2d(3, stride=2, padding=1)(planes).permute(0, 2, 3, 1),
    "avg_pool": nn.AvgPool2d(3, stride=2, padding=1, count_include_pad=False)(planes).permute(0, 2, 3, 1),
    "images": images,
    "steps": steps,
}
save_file({name: x.detach().contiguous() for name, x in outputs.items()}, "outputs.safetensors")

homes = {key: f"model-0000{1 + at % 2}-of-00002.safetensors" for at, key in enumerate(weights)}
for name in set(homes.values()):
    save_file({key: weights[key] for key in weights if homes[key] == name}, name, {"format": "pt"})
index = {"metadata": {"total_size": sum(x.nbytes for x in weights.values())}, "weight_map": homes}
Path("model.safetensors.index.json").write_text(json.dumps(index, indent=2) + "\n")
