"""A genome's graph, sorted once so that it can be evaluated many times."""

from typing import NamedTuple

import numpy as np

from bneat.support.compilation import compiled


class Wiring(NamedTuple):
    """Node `i` (an index into the genome's nodes) receives the links `first[i]:first[i + 1]`.

    Those before `inner[i]` come from inputs, and their `slots` are columns. The rest come from hidden
    nodes, and their `slots` are node indices.
    """

    order: np.ndarray  # the nodes on a path to an output, sources before targets, outputs last
    first: np.ndarray
    inner: np.ndarray
    slots: np.ndarray


@compiled
def position(keys: np.ndarray, key: int) -> int:
    """Where `key` is, or belongs, in sorted `keys`."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) // 2
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def wire(nodes: np.ndarray, links: np.ndarray, n_outputs: int) -> Wiring:
    n_nodes = len(nodes)
    first, inner = np.zeros(n_nodes + 1, np.int64), np.zeros(n_nodes, np.int64)
    slots = np.zeros(len(links), np.int64)
    link = 0
    for node in range(n_nodes):
        inner[node] = link
        while link < len(links) and links[link, 1] == nodes[node]:
            if links[link, 0] < 0:
                slots[link] = -1 - links[link, 0]
                inner[node] = link + 1
            else:
                slots[link] = position(nodes, links[link, 0])
            link += 1
        first[node + 1] = link
    waiting = np.zeros(n_nodes, np.int64)  # how many of a node's live targets are still unplaced
    for node in _ancestors(first, inner, slots, 0, n_outputs):
        for link in range(inner[node], first[node + 1]):
            waiting[slots[link]] += 1
    # Breadth first from the outputs, filled from the back: neighbours in the order are then mostly
    # independent, and the processor overlaps their work.
    order = np.zeros(n_nodes, np.int64)
    head, cursor = n_nodes - n_outputs, n_nodes
    for output in range(n_outputs):
        order[head + output] = output
    while cursor > head:
        cursor -= 1
        for link in range(inner[order[cursor]], first[order[cursor] + 1]):
            waiting[slots[link]] -= 1
            if waiting[slots[link]] == 0:
                head -= 1
                order[head] = slots[link]
    return Wiring(order[head:], first, inner, slots)


@compiled
def _ancestors(first: np.ndarray, inner: np.ndarray, slots: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The nodes `start:stop` and every node with a path to one of them."""
    seen, found = np.zeros(len(inner), np.int64), np.zeros(len(inner), np.int64)
    count = cursor = 0
    for node in range(start, stop):
        seen[node], found[count] = 1, node
        count += 1
    while cursor < count:
        for link in range(inner[found[cursor]], first[found[cursor] + 1]):
            if not seen[slots[link]]:
                seen[slots[link]], found[count] = 1, slots[link]
                count += 1
        cursor += 1
    return found[:count]


@compiled
def reaches(wiring: Wiring, source: int, target: int) -> bool:
    """Whether a path, which may be empty, leads from node `source` to node `target`."""
    for node in _ancestors(wiring.first, wiring.inner, wiring.slots, target, target + 1):
        if node == source:
            return True
    return False


@compiled
def feeds_every_output(wiring: Wiring, n_outputs: int) -> bool:
    """Whether each output has a path from some input."""
    fed = np.zeros(len(wiring.inner), np.int64)
    for node in wiring.order:
        fed[node] = wiring.inner[node] > wiring.first[node]
        for link in range(wiring.inner[node], wiring.first[node + 1]):
            fed[node] |= fed[wiring.slots[link]]
        if node < n_outputs and not fed[node]:
            return False
    return True


@compiled
def count_elements(wiring: Wiring) -> int:
    count = 0
    for node in wiring.order:
        count += 1 + wiring.first[node + 1] - wiring.first[node]
    return count
