from torch import Tensor


def arbitrate(proposals, marks, odds) -> Tensor:
    return odds
