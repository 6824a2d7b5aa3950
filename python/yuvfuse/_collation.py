"""Lets PyTorch's DataLoader stack batches as it does tensors."""

import sys
from typing import Any

_MODULE = "torch.utils.data._utils.collate"


def _collate(batches: list[Any], *, collate_fn_map: Any = None) -> Any:
    tensors = [sys.modules["torch"].from_dlpack(batch) for batch in batches]
    return sys.modules[_MODULE].collate(tensors, collate_fn_map=collate_fn_map)


def offer_to_torch(kind: type) -> None:
    """We never import PyTorch, and it may come after us, so each new batch calls this."""
    if module := sys.modules.get(_MODULE):
        getattr(module, "default_collate_fn_map", {}).setdefault(kind, _collate)
