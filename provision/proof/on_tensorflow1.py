"""The proof's work in the graphs and sessions of TensorFlow 0.6 to 1.15."""

import tensorflow as tf
from task import RATE, STEPS, Backend, Task

MYPY = False
if MYPY:
    from typing import Any, List


def _session():
    # type: () -> Any
    """With no soft placement, a graph that cannot run on its device does not run at all."""
    return tf.Session(config=tf.ConfigProto(allow_soft_placement=False))


class TensorFlow1(Backend):
    version = tf.__version__

    def gpus(self):
        # type: () -> List[Any]
        # The first releases cannot list their devices, so try each in turn.
        devices = []  # type: List[str]
        while True:
            name = "/gpu:%d" % len(devices)
            try:
                self.product(name, [[1.0]], [[1.0]])
            except tf.errors.InvalidArgumentError:
                return devices
            devices.append(name)

    def cpu(self):
        # type: () -> Any
        return "/cpu:0"

    def product(self, device, left, right):
        # type: (Any, Any, Any) -> Any
        with tf.Graph().as_default():
            with tf.device(device):
                # A product of constants would be worked out on the CPU, before the graph runs.
                fed = tf.placeholder(tf.float32, [len(left), len(right)])
                result = tf.matmul(fed, tf.constant(right))
            with _session() as session:
                return session.run(result, {fed: left})

    def train(self, device, task):
        # type: (Any, Task) -> List[float]
        with tf.Graph().as_default():
            with tf.device(device):
                kernel, dense = tf.Variable(task.kernel), tf.Variable(task.dense)
                features = tf.nn.relu(tf.nn.conv2d(tf.constant(task.images), kernel, [1, 1, 1, 1], "VALID"))
                logits = tf.matmul(tf.reshape(features, [64, 800]), dense)
                losses = tf.nn.softmax_cross_entropy_with_logits(logits=logits, labels=task.one_hot)
                # Old releases have no GPU kernel for the gradient of a mean.
                step = tf.train.GradientDescentOptimizer(RATE / 64).minimize(losses)
            with _session() as session:
                session.run([kernel.initializer, dense.initializer])
                return [float(session.run([losses, step])[0].mean()) for _ in range(STEPS)]
