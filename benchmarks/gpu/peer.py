"""Times in PyTorch, on CUDA, what time_device times for all synapses and for Kanerva's memory.

Both do less than bpar. The network only runs its passes, with no input, guess or forgetting. The
memory has no checks and counts, and its 16-bit floats are exact only up to 2,048.
"""

import time
from collections.abc import Callable

import torch  # type: ignore[import-not-found]

NEURONS, SPIKES, TICKS, BOUND = 4860, 210, 1072, 31
CELLS, LENGTH, RADIUS, BATCH = 1_000_000, 1000, 451, 256


def best_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def time_cycle() -> float:
    """A pass visits only the rows of the sources that spiked, and a CUDA graph holds a tick."""
    counters = torch.zeros(2, NEURONS, NEURONS, dtype=torch.int8)
    betas = torch.rand(NEURONS, NEURONS).half() / 512
    spikes = torch.stack([torch.randperm(NEURONS) < SPIKES for _ in range(2)])

    def tick() -> None:
        for layer in (0, 1):
            sources = torch.nonzero_static(spikes[1 - layer], size=SPIKES, fill_value=0)[:, 0]
            rows = counters[layer][sources]
            potentials = (torch.tanh(rows * 0.15) * betas[sources]).sum(0)
            fired = (potentials > 0.5) | spikes[1 - layer].roll(1) & ~spikes[layer]
            steps = fired.char() - spikes[layer].char()
            counters[layer][sources] = (rows + steps).clamp_(-BOUND, BOUND)
            spikes[layer] = fired

    tick()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tick()
    return best_seconds(lambda: [graph.replay() for _ in range(TICKS)])


def random_signs(count: int) -> torch.Tensor:
    return torch.randint(2, (count, LENGTH), dtype=torch.half) * 2 - 1


def time_kanerva() -> tuple[float, float]:
    """Seconds for a vector, from the host and back, by products on the tensor cores."""
    addresses, counters = random_signs(CELLS), torch.zeros(CELLS, LENGTH, dtype=torch.half)
    vectors = random_signs(BATCH).cpu()

    def active(batch: torch.Tensor) -> torch.Tensor:
        return (batch @ addresses.T).ge_(LENGTH - 2 * RADIUS)

    def write() -> None:
        batch = vectors.cuda()
        counters.addmm_(active(batch).T, batch)

    def read() -> None:
        (active(vectors.cuda()) @ counters).cpu()

    return best_seconds(write) / BATCH, best_seconds(read) / BATCH


def main() -> None:
    torch.set_default_device("cuda")
    print(f"PyTorch {torch.__version__}")
    print(f"cycle of {NEURONS} neurons, all: {time_cycle():.4g} s")
    write, read = time_kanerva()
    print(f"Kanerva, {CELLS} cells: write {write * 1e6:.4g} us, raw read {read * 1e6:.4g} us")


if __name__ == "__main__":
    main()
