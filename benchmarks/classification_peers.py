"""qlogic, GraKeL's WL kernel with an SVM, and a GIN, on the same ten folds of NCI1.

python -m benchmarks.classification_peers

It needs the peers' environment. Times are CPU seconds on one thread, with tuning and prediction.
Reading the data, and converting it to each peer's graphs, is not timed.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from statistics import fmean, stdev
from typing import Any

import numpy as np
import torch
from grakel import Graph
from grakel.kernels import VertexHistogram, WeisfeilerLehman
from numpy.typing import NDArray
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import MLP, GINConv, global_add_pool

from benchmarks.classification import data_path
from qlogic.learn import Dataset, QWLClassifier, load_dataset
from qlogic.learn.folds import stratified_folds
from qlogic.model.arrays import Ints

SEED = 0
WL_ROUNDS, SVM_COSTS = (2, 3, 4, 5, 6), (1, 10, 100)
LAYERS, WIDTH, BATCH, EPOCHS, LEARNING_RATE = 5, 32, 128, 100, 0.01

# Trains on the first rows, and returns its classes for the second.
Method = Callable[[Ints, Ints], NDArray[Any]]


class GIN(torch.nn.Module):
    """Xu et al.'s graph isomorphism network, with a sum over the last layer as its readout."""

    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        inputs = [features] + [WIDTH] * (LAYERS - 1)
        self.layers = torch.nn.ModuleList(GINConv(MLP([size, WIDTH, WIDTH])) for size in inputs)
        self.head = MLP([WIDTH, WIDTH, classes], norm=None, dropout=0.5)

    def forward(self, batch: Any) -> torch.Tensor:
        states = batch.x
        for layer in self.layers:
            states = layer(states, batch.edge_index).relu()
        return self.head(global_add_pool(states, batch.batch, batch.num_graphs))


def forest(data: Dataset, y: Ints) -> Method:
    def run(train: Ints, test: Ints) -> NDArray[Any]:
        classifier = QWLClassifier(random_state=SEED).fit(data.graphs[train], y[train])
        return classifier.predict(data.graphs[test])

    return run


def wl_svm(data: Dataset, y: Ints) -> Method:
    """Rounds and cost are tuned on a fifth of the training graphs. Folds share the kernels."""
    graphs = [
        Graph(
            {w: dict.fromkeys(g.successors(w), 1) for w in g.worlds},
            node_labels={w: min(g.propositions(w)) for w in g.worlds},
        )
        for g in data.graphs
    ]
    kernels: dict[int, NDArray[Any]] = {}

    def predict(rounds: int, cost: int, train: Ints, test: Ints) -> NDArray[Any]:
        if rounds not in kernels:
            wl = WeisfeilerLehman(n_iter=rounds, base_graph_kernel=VertexHistogram, normalize=True)
            kernels[rounds] = wl.fit_transform(graphs)
        svm = SVC(C=cost, kernel="precomputed").fit(kernels[rounds][np.ix_(train, train)], y[train])
        return svm.predict(kernels[rounds][np.ix_(test, train)])

    def run(train: Ints, test: Ints) -> NDArray[Any]:
        inner, held = (train[rows] for rows in stratified_folds(y[train, None], 5, SEED)[0])
        settings = product(WL_ROUNDS, SVM_COSTS)
        best = max(settings, key=lambda each: np.mean(predict(*each, inner, held) == y[held]))
        return predict(*best, train, test)

    return run


def gin(data: Dataset, y: Ints) -> Method:
    """Adam, with the rate halved after 50 epochs. The last epoch's network is scored."""
    one_hot = dict(zip(sets := data.graphs.union.labels.sets, torch.eye(len(sets)), strict=True))
    graphs = [
        Data(
            x=torch.stack([one_hot[g.propositions(w)] for w in g.worlds]),
            edge_index=torch.tensor(np.stack([g.adjacency.sources(), g.adjacency.targets])).long(),
            y=torch.tensor([label]),
        )
        for g, label in zip(data.graphs, y.tolist(), strict=True)
    ]

    def run(train: Ints, test: Ints) -> NDArray[Any]:
        torch.manual_seed(SEED)
        network = GIN(len(sets), int(y.max()) + 1)
        optimizer = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE)
        schedule = torch.optim.lr_scheduler.StepLR(optimizer, step_size=50, gamma=0.5)
        loader = DataLoader([graphs[i] for i in train], BATCH, shuffle=True)
        for _ in range(EPOCHS):
            for batch in loader:
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(network(batch), batch.y).backward()
                optimizer.step()
            schedule.step()
        network.eval()
        with torch.no_grad():
            batches = DataLoader([graphs[i] for i in test], BATCH)
            return torch.cat([network(batch).argmax(dim=1) for batch in batches]).numpy()

    return run


@contextmanager
def one_thread() -> Iterator[None]:
    torch.set_num_threads(1)
    with threadpool_limits(1):
        yield


def main() -> None:
    data = load_dataset(data_path("NCI1"))
    y = np.unique(data.y, return_inverse=True)[1]
    methods = {"qlogic": forest(data, y), "WL + SVM": wl_svm(data, y), "GIN": gin(data, y)}
    scores: dict[str, list[float]] = {name: [] for name in methods}
    seconds = dict.fromkeys(methods, 0.0)
    # The methods take turns, fold by fold, so that they meet the same load on the machine.
    for fold, (train, test) in enumerate(stratified_folds(y[:, None], 10, SEED)):
        for name, method in methods.items():
            start = time.process_time()
            scores[name].append(float(np.mean(method(train, test) == y[test])))
            seconds[name] += time.process_time() - start
        so_far = (f"{name} {scores[name][-1]:.4f} ({seconds[name]:.0f} s)" for name in methods)
        print(f"fold {fold}:", *so_far, sep="  ", flush=True)
    for name in methods:
        print(
            f"{name}: accuracy {fmean(scores[name]):.4f} ± {stdev(scores[name]):.4f} over folds, "
            f"{seconds[name]:.0f} s, {seconds[name] / seconds['qlogic']:.1f} times qlogic's"
        )


if __name__ == "__main__":
    with one_thread():
        main()
