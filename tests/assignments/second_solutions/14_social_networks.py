import matplotlib.pyplot as plt


def modularity_times(links, v):
    result, degrees = [0.0] * len(v), [0] * len(v)
    for x, y in links:
        for here, there in [(x, y), (y, x)]:
            result[here] += v[there]
            degrees[here] += 1
    mean = sum(v[x] + v[y] for x, y in links) / (2 * len(links))
    return [total - degree * mean for total, degree in zip(result, degrees)]


def neighbor_rate(A, y, known, weight):
    nodes = [x for x in range(len(y)) if known[x]]
    base_rate = sum(y[x] for x in nodes) / len(nodes)
    around = [[y[x] for x in nodes if row[x]] for row in A]
    return [(sum(labels) + weight * base_rate) / (len(labels) + weight) for labels in around]


def attention(A, x):
    friends = [{z for z, linked in enumerate(row) if linked} for row in A]
    return [
        0 if y == x or y in friends[x] else sum(1 / len(friends[z]) for z in friends[x] & theirs)
        for y, theirs in enumerate(friends)
    ]


def hidden_link_scores(links, hidden, n, beta):
    kept = set(map(frozenset, links.tolist())) - set(map(frozenset, hidden.tolist()))

    def walks(x, y, length):
        if length == 0:
            return x == y
        return sum(walks(z, y, length - 1) for z in range(n) if frozenset([x, z]) in kept)

    return [beta**2 * walks(x, y, 2) + beta**3 * walks(x, y, 3) for x, y in hidden.tolist()]


def plot_degree_tail(A):
    ranked = sorted((sum(row) for row in A), reverse=True)
    shares = {degree: rank / len(ranked) for rank, degree in enumerate(ranked, 1)}
    _, axes = plt.subplots()
    axes.scatter(list(shares), list(shares.values()))
    axes.set(xscale="log", yscale="log", xlabel="degree", ylabel="share of nodes")
