#!/usr/bin/env python3
"""Fits a linear model on a gang of CPUs, and goes on from its checkpoint when the gang starts again."""

import argparse
import os
import socket
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

TRUE_WEIGHTS = torch.arange(1.0, 9.0)


def batch(step):
    """Each member sees only some of the features, so none could learn every weight by itself."""
    rank, size = dist.get_rank(), dist.get_world_size()
    random = torch.Generator().manual_seed(step * size + rank)
    inputs = torch.randn(32, len(TRUE_WEIGHTS), generator=random)
    inputs *= torch.arange(len(TRUE_WEIGHTS)) % size == rank
    noise = torch.randn(32, generator=random) / 100
    return inputs, inputs @ TRUE_WEIGHTS + noise


def save(state, checkpoint):
    """By a rename, so that a member that dies here leaves the earlier checkpoint whole."""
    draft = checkpoint.with_name(checkpoint.name + ".partial")
    with open(draft, "wb") as file:
        torch.save(state, file)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(checkpoint)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, help="a file in a folder that all nodes share")
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--save-every", type=int, default=500, metavar="STEPS")
    options = parser.parse_args()
    if not options.checkpoint.is_absolute():
        parser.error("give the checkpoint's full path, since the working folder is removed after each run")

    torch.set_num_threads(int(os.environ.get("WEFT_VCORES", 1)))  # and not one for each of the machine's cores
    dist.init_process_group("gloo")  # reads RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT
    leads = dist.get_rank() == 0

    model = torch.nn.Linear(len(TRUE_WEIGHTS), 1, bias=False)
    torch.nn.init.zeros_(model.weight)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.002, momentum=0.9)

    # One member reads it for all, since a shared file system may show others an older file.
    saved = [torch.load(options.checkpoint) if leads and options.checkpoint.exists() else None]
    dist.broadcast_object_list(saved)
    done = 0
    if saved[0]:
        done = saved[0]["step"]
        model.load_state_dict(saved[0]["model"])
        optimizer.load_state_dict(saved[0]["optimizer"])
    print(f"rank {dist.get_rank()} starts at step {done}, on {socket.gethostname()} as process {os.getpid()}", flush=True)

    shared = DistributedDataParallel(model)
    for step in range(done + 1, options.steps + 1):
        inputs, targets = batch(step)
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(shared(inputs).squeeze(1), targets)
        loss.backward()  # all-reduces the gradients
        optimizer.step()
        if leads and step % options.save_every == 0:
            save({"step": step, "model": model.state_dict(), "optimizer": optimizer.state_dict()}, options.checkpoint)
            print(f"saved step {step}, with a loss of {loss.item():.9f}", flush=True)

    if leads:
        print("weights:", *(f"{weight:.2f}" for weight in model.weight[0].tolist()))
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
