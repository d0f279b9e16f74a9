import math
from collections import Counter
from fractions import Fraction

import numpy as np


def negation_bag(train, test, min_documents):
    def bag(document):
        counts, prefix = Counter(), ""
        for word in document:
            if word == "not":
                prefix = "not_"
            else:
                counts[prefix + word] += 1
                prefix = ""
        return counts

    found_in = Counter(word for document in train for word in bag(document))
    vocabulary = [word for word in sorted(found_in) if found_in[word] >= min_documents]
    table = np.zeros((len(test), len(vocabulary)))
    for i, document in enumerate(test):
        table[i] = [bag(document)[word] for word in vocabulary]
    return vocabulary, table


def posterior(totals, documents, x, c):
    c, joint = Fraction(c), []
    for row, count in zip(totals.tolist(), documents.tolist()):
        thetas = [(total + c) / (sum(row) + len(row) * c) for total in row]
        joint.append(count * math.prod(theta**times for theta, times in zip(thetas, x.tolist())))
    return [float(each / sum(joint)) for each in joint]


def surprises(words, beta):
    return np.array(
        [
            math.log(sum(beta) + t) - math.log(beta[w] + words[:t].count(w))
            for t, w in enumerate(words)
        ]
    )


def topic_shares(x, phi, alpha, steps):
    topics = range(len(phi))
    theta = [1 / len(phi) for _ in topics]
    for _ in range(steps):
        counts = [alpha for _ in topics]
        for j, times in enumerate(x):
            products = [theta[k] * phi[k][j] for k in topics]
            for k in topics:
                counts[k] += times * products[k] / sum(products)
        theta = [count / (sum(x) + len(phi) * alpha) for count in counts]
    return theta
