"""Trains a small network with DistributedDataParallel, and checks it against one process.

    edgewise run --workers 4 --input train.py -- python3 train.py

Nothing here is particular to Edgewise: `torchrun --nproc-per-node 4 train.py` runs it too.
"""

import os
import sys

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

SAMPLES_PER_WORKER = 64
FEATURES = 8
STEPS = 200
TOLERANCE = 1e-9


def new_model(seed: int) -> nn.Module:
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(FEATURES, 16), nn.Tanh(), nn.Linear(16, 1)).double()


def samples(count: int) -> tuple[Tensor, Tensor]:
    chance = torch.Generator().manual_seed(1)
    inputs = torch.randn(count, FEATURES, generator=chance, dtype=torch.float64)
    return inputs, torch.sin(inputs[:, :1]) + inputs[:, 1:2] / 2


def train(model: nn.Module, inputs: Tensor, targets: Tensor) -> None:
    optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
    for _ in range(STEPS):
        optimiser.zero_grad()
        nn.functional.mse_loss(model(inputs), targets).backward()
        optimiser.step()


def main() -> None:
    dist.init_process_group("gloo")
    rank, world_size = dist.get_rank(), dist.get_world_size()
    inputs, targets = samples(SAMPLES_PER_WORKER * world_size)

    # Workers start from different weights and see different samples. They can end with the weights
    # of one process only if DDP has spread rank 0's, and averaged every gradient.
    model = DistributedDataParallel(new_model(seed=rank))
    train(model, inputs[rank::world_size], targets[rank::world_size])
    alone = new_model(seed=0)
    train(alone, inputs, targets)

    pairs = zip(model.parameters(), alone.parameters())
    gap = max((ours - theirs).abs().max().item() for ours, theirs in pairs)
    loss = nn.functional.mse_loss(model.module(inputs), targets).item()
    dist.barrier()
    dist.destroy_process_group()
    if not gap < TOLERANCE:
        sys.exit(f"rank {rank} differs from one process by {gap:.1e}")
    print(
        f"rank {rank} of {world_size} on {os.environ.get('EDGEWISE_NODE', 'this machine')}"
        f" matches one process: loss {loss:.4f}, largest difference {gap:.1e}"
    )


if __name__ == "__main__":
    main()
