"""`torch.optim`: SGD, Adam and AdamW."""

import torch


class _Optimizer:
    def __init__(self, params, **settings):
        self.param_groups, self.state = [dict(settings, params=list(params))], {}

    def zero_grad(self, set_to_none=True):
        for weight in self.param_groups[0]["params"]:
            if set_to_none:
                weight.grad = None
            elif weight.grad is not None:
                weight.grad.zero_()

    def step(self):
        settings = dict(self.param_groups[0])
        with torch.no_grad():
            for weight in settings.pop("params"):
                if weight.grad is not None:
                    self._update(weight, weight.grad, **settings)


class SGD(_Optimizer):
    def __init__(self, params, lr=1e-3, momentum=0, weight_decay=0):
        super().__init__(params, lr=lr, momentum=momentum, weight_decay=weight_decay)

    def _update(self, weight, gradient, lr, momentum, weight_decay):
        velocity = gradient + weight_decay * weight + momentum * self.state.get(weight, 0)
        self.state[weight] = velocity
        weight -= lr * velocity


class Adam(_Optimizer):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0):
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)

    def _update(self, weight, gradient, lr, betas, eps, weight_decay):
        (count, mean, square), (a, b) = self.state.get(weight, (0, 0, 0)), betas
        gradient = gradient + weight_decay * weight
        count, mean = count + 1, a * mean + (1 - a) * gradient
        square = b * square + (1 - b) * gradient**2
        self.state[weight] = count, mean, square
        weight -= lr * mean / (1 - a**count) / ((square / (1 - b**count)).sqrt() + eps)


class AdamW(Adam):
    def __init__(self, params, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0.01):
        super().__init__(params, lr, betas, eps, weight_decay)

    def _update(self, weight, gradient, lr, betas, eps, weight_decay):
        weight *= 1 - lr * weight_decay
        super()._update(weight, gradient, lr, betas, eps, 0)
