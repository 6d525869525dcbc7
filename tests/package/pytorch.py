"""libextrange inside PyTorch, by ctypes. Usage: pytorch.py LIBRARY_FOLDER graph|pool"""

import ctypes
import math
import sys
from concurrent.futures import ThreadPoolExecutor

import torch

folder, case = sys.argv[1:]
cuonce = ctypes.CDLL(f"{folder}/libcuonce.so")
extrange = ctypes.CDLL(f"{folder}/libextrange.so")
cuonce.cuonce_error_message.restype = ctypes.c_char_p
cuonce.cuonce_upload_count.restype = ctypes.c_uint64
extrange.er_cuda_hyp1f1.argtypes = [ctypes.c_void_p] * 4 + [ctypes.c_size_t, ctypes.c_void_p]
COUNT = 1000


def uploads() -> int:
    return cuonce.cuonce_upload_count(ctypes.byref(ctypes.c_char.in_dll(extrange, "er_constants")))


def arrays(x: float) -> list[torch.Tensor]:
    """The output, as pairs of words, and the inputs of 1F1(2; 2; x), which is e^x."""
    inputs = [torch.full((COUNT,), v, dtype=torch.float64, device="cuda") for v in (2, 2, x)]
    return [torch.zeros((COUNT, 2), dtype=torch.float64, device="cuda"), *inputs]


def launch(tensors: list[torch.Tensor]) -> None:
    stream = torch.cuda.current_stream().cuda_stream
    if extrange.er_cuda_hyp1f1(*(t.data_ptr() for t in tensors), COUNT, stream) != 0:
        raise RuntimeError(cuonce.cuonce_error_message().decode())


def check(out: torch.Tensor, x: float) -> None:
    logarithm = out[:, 0].log() + out.view(torch.int64)[:, 1].double() * math.log(2)
    assert (logarithm - x).abs().max().item() < 1e-11, logarithm


def first_call_in_graph() -> None:
    tensors = arrays(1000)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        launch(tensors)
    for x in (1000, 2000):
        tensors[3].fill_(x)
        graph.replay()
        check(tensors[0], x)


def job(x: float) -> None:
    with torch.cuda.stream(torch.cuda.Stream()):
        tensors = arrays(x)
        launch(tensors)
        check(tensors[0], x)


def thread_pool() -> None:
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(job, range(800, 1000)))


assert uploads() == 0
{"graph": first_call_in_graph, "pool": thread_pool}[case]()
assert uploads() == 1
