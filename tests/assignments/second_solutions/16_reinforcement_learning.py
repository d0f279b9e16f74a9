import networkx as nx
import numpy as np


def returns(rewards, ended, gamma):
    answer = []
    for t in range(len(rewards)):
        last = t + list(ended[t:]).index(True)
        answer.append(sum(gamma**k * r for k, r in enumerate(rewards[t : last + 1])))
    return answer


def sweep_in_order(P, R, gamma, V, order):
    values = list(V)
    for s in order:
        values[s] = max(
            r + gamma * sum(p * v for p, v in zip(row, values)) for r, row in zip(R[s], P[s])
        )
    return values


def mixed_policy_values(P, R, gamma, chances):
    n, m = R.shape  # an equation for each Q(s, a)
    onward = (P[:, :, :, None] * chances).reshape(n * m, n * m)
    Q = np.linalg.inv(np.eye(n * m) - gamma * onward) @ R.ravel()
    return (Q.reshape(n, m) * chances).sum(axis=1)


def replay(steps, n_states, n_actions, gamma):
    Q, targets = [[0.0] * n_actions for _ in range(n_states)], {}
    for s, a, r, s_next, ended in steps:
        targets.setdefault((s, a), []).append(r + (0 if ended else gamma * max(Q[s_next])))
        Q[s][a] = np.mean(targets[s, a])
    return Q


def best_total(reward, allowed, stock, demand, keep):
    graph = nx.DiGraph()
    graph.add_node("end", demand=stock.sum())
    for i, units in enumerate(stock):
        graph.add_node(("product", i), demand=-units)
        graph.add_edge(("product", i), "end", weight=-keep[i])
    for i, j in np.argwhere(allowed):
        graph.add_edge(("product", i), ("group", j), weight=-reward[i, j])
        graph.add_edge(("group", j), "end", capacity=demand[j])
    return -nx.min_cost_flow_cost(graph)


def choose_actions(states, actions, rewards, next_states, new_states):
    """A table for each level of wealth, smoothed over warmth."""
    chosen = np.zeros(len(new_states), dtype=int)
    for wealth in range(1, 6):
        rows, asked = states[:, 1] == wealth, new_states[:, 1] == wealth
        Q = np.zeros((21, 3))
        for _ in range(30):
            targets = rewards + 0.9 * Q[next_states[:, 0]].max(axis=1)
            for a in range(3):
                took = rows & (actions == a)
                Q[:, a] = np.polyval(np.polyfit(states[took, 0], targets[took], 3), np.arange(21))
        chosen[asked] = Q[new_states[asked, 0]].argmax(axis=1)
    return chosen


def rollout(policy, step, start, gamma, limit):
    if limit == 0:
        return 0
    r, s_next, ended = step(start, policy(start))
    return r if ended else r + gamma * rollout(policy, step, s_next, gamma, limit - 1)
