"""The proof's work in Chainer. A device is a GPU's number, or None for the CPU."""

import chainer
import chainer.functions as functions
import chainer.optimizers
import numpy as np
from chainer import cuda
from task import RATE, STEPS, Backend, Failure, Task, require_on

MYPY = False
if MYPY:
    from typing import Any, List


class Chainer(Backend):
    """Chainer 4 and later, on CuPy."""

    version = chainer.__version__

    def gpus(self):
        # type: () -> List[Any]
        try:
            cuda.check_cuda_available()
            count = self._count()
        except Exception as error:
            self.complaint = str(error)
            return []
        return list(range(count))

    def _count(self):
        # type: () -> int
        return int(cuda.cupy.cuda.runtime.getDeviceCount())

    def cpu(self):
        # type: () -> Any
        return None

    def describe(self, device):
        # type: (Any) -> str
        return "cpu" if device is None else "gpu:%d" % device

    def _select(self, device):
        # type: (Any) -> None
        if not cuda.cudnn_enabled:
            raise Failure("Chainer cannot use cuDNN.", "Check the cudnn setting, and the log of the cudnn step.")
        cuda.get_device_from_id(device).use()

    def _put(self, array, device):
        # type: (Any, Any) -> Any
        array = np.ascontiguousarray(array)
        if device is None:
            return array.copy()
        self._select(device)
        return cuda.to_gpu(array)

    def _fetch(self, array, device):
        # type: (Any, Any) -> Any
        require_on("cpu" if isinstance(array, (np.ndarray, np.generic)) else "gpu", self.describe(device)[:3])
        return cuda.to_cpu(array)

    def product(self, device, left, right):
        # type: (Any, Any, Any) -> Any
        return self._fetch(self._put(left, device).dot(self._put(right, device)), device)

    def train(self, device, task):
        # type: (Any, Task) -> List[float]
        images, labels = self._put(task.images.transpose(0, 3, 1, 2), device), self._put(task.labels, device)
        kernel = chainer.Variable(self._put(task.kernel.transpose(3, 2, 0, 1), device))
        dense = chainer.Variable(self._put(task.dense.T, device))
        losses = []
        for _ in range(STEPS):
            features = functions.relu(functions.convolution_2d(images, kernel))
            loss = functions.softmax_cross_entropy(functions.linear(features, dense), labels)
            loss.backward()
            for weight in (kernel, dense):
                weight.data -= RATE * weight.grad
                weight.cleargrad()
            losses.append(float(self._fetch(loss.data, device)))
        return losses


class Chainer1(Chainer):
    """Chainer 1.1, on PyCUDA and scikit-cuda, where a function owns its weights."""

    def gpus(self):
        # type: () -> List[Any]
        try:
            cuda.init()
        except Exception as error:
            self.complaint = str(error)
            return []
        return list(range(cuda.Device.count()))

    def _select(self, device):
        # type: (Any) -> None
        cuda.use_device(device)

    def product(self, device, left, right):
        # type: (Any, Any, Any) -> Any
        layer = functions.Linear(len(right), len(right), nobias=True)
        layer.W = self._put(right.T, device)
        return self._fetch(layer(chainer.Variable(self._put(left, device))).data, device)

    def train(self, device, task):
        # type: (Any, Task) -> List[float]
        images, labels = self._put(task.images.transpose(0, 3, 1, 2), device), self._put(task.labels, device)
        model = chainer.FunctionSet(convolve=functions.Convolution2D(1, 8, 3), dense=functions.Linear(800, 4))
        model.convolve.W[...] = task.kernel.transpose(3, 2, 0, 1)
        model.dense.W[...] = task.dense.T
        if device is not None:
            model.to_gpu()
        optimizer = chainer.optimizers.SGD(lr=RATE / 3)
        optimizer.setup(model.collect_parameters())
        losses = []
        for _ in range(STEPS):
            optimizer.zero_grads()
            logits = model.dense(functions.relu(model.convolve(chainer.Variable(images))))
            loss = functions.softmax_cross_entropy(logits, chainer.Variable(labels))
            loss.backward()
            optimizer.update()
            losses.append(float(self._fetch(loss.data, device)))
        return losses
