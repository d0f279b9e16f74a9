def f_beta(y, scores, threshold, beta):
    called = [label for label, score in zip(y, scores) if score >= threshold]
    if sum(called) == 0:
        return 0
    precision, recall = sum(called) / len(called), sum(called) / sum(y)
    return (1 + beta**2) / (1 / precision + beta**2 / recall)


def threshold_for_quota(y, scores, quota):
    for threshold in sorted(set(scores), reverse=True):
        called = [label for label, score in zip(y, scores) if score >= threshold]
        if sum(called) >= quota:
            return [threshold, len(called)]
    raise ValueError("too few positives")


def weighted_auc(y, scores, weights):
    """Trapezoids under the weighted ROC curve."""
    tp = fp = area = 0
    for level in sorted(set(scores), reverse=True):
        up = sum(w for label, s, w in zip(y, scores, weights) if s == level and label == 1)
        across = sum(w for label, s, w in zip(y, scores, weights) if s == level and label == 0)
        area += across * (tp + up / 2)
        tp, fp = tp + up, fp + across
    return area / (tp * fp)


def pair_gradient(X, y, w, alpha):
    pairs = [(i, j) for i in range(len(y)) for j in range(len(y)) if y[i] > y[j]]
    gradient = [2 * alpha * weight for weight in w]
    for i, j in pairs:
        if X[i] @ w - X[j] @ w < 1:
            for k in range(len(w)):
                gradient[k] += (X[j, k] - X[i, k]) / len(pairs)
    return gradient


def plot_lift(y, scores):
    from matplotlib import pyplot as plt

    shares = [(scores >= threshold).mean() for threshold in scores]
    lifts = [y[scores >= threshold].mean() / y.mean() for threshold in scores]
    _, ax = plt.subplots()
    ax.scatter(shares, lifts)
    ax.axhline(1)
    ax.set(xlabel="share called", ylabel="lift over random calls")
