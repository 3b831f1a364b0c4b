"""A controller that pushes a cart to keep a pole upright: python examples/pole_balancing.py"""

import numpy as np

import bneat

GRAVITY, CART, POLE, HALF_LENGTH, FORCE, STEP = 9.8, 1.0, 0.1, 0.5, 10.0, 0.02  # SI units
LIMITS = np.array([2.4, 2.0, 0.21, 2.0])  # position, speed, angle, spin: the ends of the track, and 12°


def seconds_upright(network, starts, n_steps):
    """The mean over some carts, which are simulated side by side."""
    position, speed, angle, spin = starts.T
    upright, total = np.full(len(starts), True), 0.0
    for _ in range(n_steps):
        push = FORCE * np.sign(network(np.column_stack([position, speed, angle, spin]) / LIMITS)[:, 0])
        sin, cos = np.sin(angle), np.cos(angle)
        drive = (push + POLE * HALF_LENGTH * spin**2 * sin) / (CART + POLE)
        turn = (GRAVITY * sin - drive * cos) / (HALF_LENGTH * (4 / 3 - POLE * cos**2 / (CART + POLE)))
        speed = speed + STEP * (drive - POLE * HALF_LENGTH * turn * cos / (CART + POLE))
        spin = spin + STEP * turn
        position, angle = position + STEP * speed, angle + STEP * spin
        upright &= (abs(position) < LIMITS[0]) & (abs(angle) < LIMITS[2])
        if not upright.any():
            break
        total += STEP * upright.mean()
    return total


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    starts, new_starts = rng.uniform(-0.3, 0.3, (2, 20, 4)) * LIMITS
    result = bneat.evolve(
        lambda network: seconds_upright(network, starts, 500), 4, 1, random_state=0, target_fitness=9.999
    )
    print(f"{result.best.n_elements} elements after {len(result.history)} generations")
    print(f"upright for {seconds_upright(result.best, new_starts, 3000):.1f} of 60 s from new starts")
    result.best.save("controller.json")
