"""Aligns and encodes on a simulated second device, and prints the results: `python -m tests.method.second_device`.

The device computes on the CPU but keeps a GPU's rules: its tensors cannot meet the CPU's in one operation, and numpy
cannot read them. A device cannot be taken out of torch again, so this needs a process of its own.
"""

import json
from types import SimpleNamespace

import torch
from torch.utils import backend_registration
from torch.utils._device import _device_constructors
from torch.utils._pytree import tree_leaves, tree_map

aten = torch.ops.aten
TRANSFERS = (aten.copy_.default, aten._to_copy.default, aten._has_compatible_shallow_copy_type.default)
INDEXING = (aten.index.Tensor, aten.index_put.default, aten.index_put_.default, aten._index_put_impl_.default)
FACTORIES = (aten.empty.memory_format, aten.empty_strided.default, aten.arange.start_step)


class Backend(backend_registration._DummyBackendModule):
    def mem_get_info(self, device):
        return 2**32, 2**33

    def memory_reserved(self, device):
        return 0

    memory_allocated = memory_reserved

    def get_amp_supported_dtype(self):
        return [torch.bfloat16]


backend_registration._setup_privateuseone_for_python_backend("simulated", Backend())
DEVICE = torch.device("simulated", 0)


class Remote(torch.Tensor):
    """A tensor on the device. Its numbers are in `local`."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, local):
        layout = {} if local.is_sparse else {"strides": local.stride(), "storage_offset": local.storage_offset()}
        remote = cls._make_wrapper_subclass(cls, local.shape, dtype=local.dtype, device=DEVICE, **layout)
        remote.local = local
        return remote

    def tolist(self):
        return self.local.tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        check_devices(operation, args, kwargs)
        return compute(operation, *args, **kwargs or {})


def check_devices(operation, args, kwargs):
    """Only copies, single numbers, and the CPU's indices into the device's tensors may cross."""
    operands = (args[0], args[2:]) if operation in INDEXING else (args, kwargs)
    on_cpu = [each for each in tree_leaves(operands) if torch.is_tensor(each) and each.is_cpu and each.dim()]
    if on_cpu and operation not in TRANSFERS:
        raise RuntimeError(f"{operation} got tensors on two devices")


def localise(value):
    if isinstance(value, torch.device):
        return torch.device("cpu")
    return value.local if isinstance(value, Remote) else value


def compute(operation, *args, **kwargs):
    with torch.no_grad():
        result = operation(*tree_map(localise, args), **tree_map(localise, kwargs))
    if kwargs.get("device") == torch.device("cpu"):
        return result
    if operation._schema.is_mutable:
        return None if result is None else kwargs.get("out", args[0])
    with torch.inference_mode(torch.is_inference_mode_enabled() and not operation.is_view):
        return tree_map(lambda value: Remote(value) if torch.is_tensor(value) else value, result)


def install():
    """Route what does not reach `Remote` by itself: new tensors, and sparse layouts, which a wrapper cannot have."""
    tensor, sparse_tensor, sampled, embedding = (
        torch.tensor,
        torch.sparse_csr_tensor,
        torch.sparse.sampled_addmm,
        torch.nn.functional.embedding,
    )

    def sampled_addmm(pattern, left, right, out):
        assert pattern._nnz(), "cuSPARSE takes no empty pattern"
        values = sampled(pattern, left.local, right.local).values()
        return SimpleNamespace(values=lambda: Remote(values))

    _device_constructors()  # torch lists them on first use, and must find its own `tensor`
    library = torch.library.Library("aten", "IMPL")
    for factory in FACTORIES:
        library.impl(
            factory, lambda *args, _factory=factory, **kwargs: compute(_factory, *args, **kwargs), "PrivateUse1"
        )
    torch.tensor = lambda *args, device=None, **kwargs: tensor(*args, **kwargs).to(device)
    torch.sparse_csr_tensor = lambda *args, **kwargs: sparse_tensor(
        *[each.local for each in args[:3]], *args[3:], **kwargs
    )
    torch.sparse.sampled_addmm = sampled_addmm
    torch.nn.functional.embedding = lambda *args, sparse=False, **kwargs: embedding(*args, **kwargs)
    torch.autograd.set_multithreading_enabled(False)
    return library


if __name__ == "__main__":
    from kgalign.numerics import devices

    library = install()
    devices.choose_device = lambda wanted: DEVICE  # before the modules that import it

    from .test_devices import RUNS, encoded, links

    print(json.dumps([{name: links(name) for name in RUNS}, encoded()]))
