"""How often alpha's 95% interval holds the true value, with two simulated coders."""

import numpy as np

from newsdesk.evaluation.alpha import krippendorff_alpha

STUDIES = 400
SHARES = {"2 values, 9 to 1": [0.9, 0.1], "6 values": [0.35, 0.25, 0.15, 0.1, 0.1, 0.05], "numbers": None}


def coded(random, units, alpha, shares):
    """The second coder repeats the first with chance alpha, and else draws afresh. Numbers correlate by alpha."""
    if shares is None:
        return random.multivariate_normal([0, 0], [[1, alpha], [alpha, 1]], units).tolist()
    first, fresh = random.choice(len(shares), (2, units), p=shares)
    return np.c_[first, np.where(random.random(units) < alpha, first, fresh)].tolist()


def main():
    random = np.random.default_rng(1)
    for name, shares in SHARES.items():
        for units in (10, 30, 100):
            held = []
            for alpha in (0.5, 0.7, 0.9):
                studies = (coded(random, units, alpha, shares) for _ in range(STUDIES))
                intervals = [krippendorff_alpha(each, is_number=not shares).interval for each in studies]
                held.append(
                    f"{np.mean([low <= alpha <= high for low, high in filter(None, intervals)]):.0%} at {alpha}"
                )
            print(f"{name:<18}{units:>4} units: {', '.join(held)}", flush=True)


if __name__ == "__main__":
    main()
