import matplotlib.pyplot as plt
import numpy as np


def rank_needed(A, share):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    rest, k = A.copy(), 0
    while np.sum(rest**2) > share * np.sum(A**2):
        rest -= s[k] * np.outer(U[:, k], Vt[k])
        k += 1
    return k


def novelty(X_train, X_new, k):
    _, vectors = np.linalg.eigh(np.cov(X_train.T))
    result = []
    for row in X_new:
        rest = row - X_train.mean(axis=0)
        for j in range(k):
            rest = rest - (rest @ vectors[:, -1 - j]) * vectors[:, -1 - j]
        result.append(rest @ rest)
    return result


def fill_row(row, V, alpha):
    k, known = V.shape[1], [j for j, value in enumerate(row) if not np.isnan(value)]
    design = np.vstack([V[known], np.sqrt(alpha) * np.eye(k)])
    u = np.linalg.lstsq(design, np.append(row[known], np.zeros(k)))[0]
    return [value if j in known else u @ V[j] for j, value in enumerate(row)]


def sweep_labels(W, z, strength, sweeps):
    f = list(z)
    for _ in range(sweeps):
        f = [np.average([z[i], *f], weights=[1, *(2 * strength * W[i])]) for i in range(len(z))]
    return f


def plot_errors(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    errors = [np.linalg.norm(A - U[:, :k] * s[:k] @ Vt[:k]) for k in range(len(s) + 1)]
    _, ax = plt.subplots()
    ax.scatter(range(len(errors)), errors / np.linalg.norm(A))
    ax.set(xlabel="rank k", ylabel="share of error")
