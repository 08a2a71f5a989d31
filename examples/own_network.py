"""Train a PyTorch module of your own over the air.

    python own_network.py
    aircomp train --task own_network.py:make_task --scheme sgma

In Companion, type own_network.py:make_task as the Learning Settings block's Task.
"""

from gnuradio import aircomp
from sklearn.datasets import load_digits
from torch import nn


def make_task(settings: aircomp.LearningSettings) -> aircomp.Task:
    pixels, labels = load_digits(return_X_y=True)
    network = nn.Sequential(
        nn.Linear(64, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Dropout(0.1), nn.Linear(32, 10)
    )
    return aircomp.NeuralTask(network, nn.CrossEntropyLoss(), (pixels, labels), settings)


if __name__ == "__main__":
    history = aircomp.train(task=make_task, scheme="csc-mv", rounds=60, step=0.01)
    print(f"accuracy {history[-1]['accuracy']:.1%}")
