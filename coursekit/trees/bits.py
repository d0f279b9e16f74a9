"""Tables of booleans, packed 64 to a word, so that one operation serves 64 features."""

import numpy as np

from coursekit.validation import Array


def pack(flags: Array) -> Array:
    """From n × d booleans to words × n."""
    padded = np.zeros((len(flags), flags.shape[1] + -flags.shape[1] % 64), dtype=bool)
    padded[:, : flags.shape[1]] = flags
    words = np.packbits(padded, bitorder="little").view("<u8")
    return np.ascontiguousarray(words.reshape(len(flags), -1).T)


def unpack(words: Array, d: int) -> Array:
    """The inverse of `pack`."""
    bits = np.unpackbits(np.ascontiguousarray(words.T, "<u8").view(np.uint8), bitorder="little")
    return bits.view(bool).reshape(words.shape[1], -1)[:, :d]


def set_bits(words: Array) -> tuple[Array, Array]:
    """The rows and columns of what was True. Each pass takes every word's lowest bit.

    >>> set_bits(pack(np.array([[False, True], [True, False]])))
    (array([0, 1]), array([1, 0]))
    """
    rows, columns = [np.zeros(0, dtype=np.intp)], [np.zeros(0, dtype=np.intp)]
    for place, word in enumerate(words):
        row = np.arange(len(word))
        while len(busy := np.flatnonzero(word != 0)):
            row, word = row.take(busy), word.take(busy)
            borrowed = word - 1  # the lowest 1 becomes 0, and the 0s below it become 1s
            rows.append(row)
            columns.append(np.add(np.bitwise_count(borrowed & ~word), 64 * place, dtype=np.intp))
            word &= borrowed
    return np.concatenate(rows), np.concatenate(columns)
