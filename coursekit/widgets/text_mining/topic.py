"""A topic browser."""

import numpy as np

from coursekit.text import LDA, BagOfWords
from coursekit.validation import Data
from coursekit.widgets import Explorer, Pointer, controls, interactive
from coursekit.widgets.engine.style import INK, RED, SKY
from coursekit.widgets.own_data import given
from coursekit.widgets.plots import Bars, Ranking, legend_below, literal
from coursekit.widgets.text_mining.data import count_words, counted_newsgroups
from coursekit.widgets.text_mining.drawing import shorten


@interactive
def topic_explorer(texts: Data = None, groups: Data = None, n_topics: int = 10) -> Explorer:
    """The topics that LDA finds in the texts, and which `groups` of them use each topic."""
    if not given({"texts": texts}, groups=groups):
        bag, X, y = counted_newsgroups()
    else:
        bag, X, y = count_words(BagOfWords(2, stop_words="english"), texts, groups)
    model = LDA(n_topics, restarts=1).fit(X)
    shares, overall = model.transform(X), X.sum(axis=0) / X.sum()
    names, sizes = np.unique(y, return_counts=True)
    names = names[np.sort(np.argsort(-sizes, kind="stable")[:10])]
    use = np.array([shares[y == name].mean(axis=0) for name in names])
    explorer = Explorer(
        "A topic browser",
        {
            "topic": controls.int_slider("Topic", 1, 1, n_topics),
            "rarity": controls.slider("Favour words special to it", 0, 0, 0.9, 0.1),
        },
        height=3.9,
    )
    explorer.controls["topic"].disabled = n_topics == 1
    left, right = explorer.figure.subplots(1, 2, width_ratios=[1, 1.15])
    left.set(xlim=(0, 1.02), xlabel="Probability ÷ the largest shown", title="The topic's words")
    ranking = Ranking(left, 10, color=SKY, label="In this topic")
    everywhere = Bars(left, np.arange(10) + 0.34, 0.14, True, color=INK, label="In all documents")
    topics = np.arange(1, n_topics + 1)
    right.pcolormesh(
        np.arange(n_topics + 1) + 0.5, np.arange(len(names) + 1) - 0.5, use, cmap="Blues", vmin=0
    )
    explorer.figure.colorbar(right.collections[0], label="Mean share of a document")
    right.set(xticks=topics[:: -(-n_topics // 12)], xlabel="Topic", title="Who uses each topic")
    right.set_yticks(
        range(len(names)),
        [literal(name, 22, 2) if texts is not None else shorten(name) for name in names],
    )
    (frame,) = right.plot([], [], color=RED, linewidth=2.5, scalex=False, scaley=False)
    right.invert_yaxis()

    def update(topic: int, rarity: float) -> str:
        phi = model.topics_[topic - 1]
        best = np.argsort(-phi / overall**rarity, kind="stable")[:10]
        largest = max(phi[best].max(), overall[best].max())
        ranking.set([shorten(word, 30) for word in bag.words_[best]], phi[best] / largest)
        everywhere.set(np.pad(overall[best] / largest, (0, 10 - len(best))))
        edges = np.array([-0.47, len(names) - 0.53])
        frame.set_data(topic + 0.47 * np.array([-1, 1, 1, -1, -1]), edges[[0, 0, 1, 1, 0]])
        keenest, mean = use[:, topic - 1].argmax(), shares[:, topic - 1].mean()
        return (
            f"Topic {topic} ({', '.join(bag.words_[best[:3]])}) is {mean:.0%}"
            f" of the average document, and {use[keenest, topic - 1]:.0%} in {names[keenest]}."
        )

    def pick(at: Pointer) -> None:
        explorer.set(topic=round(at.x))

    explorer.on_pointer(right, pick, "Click a column to choose a topic.")
    legend_below(explorer.figure)
    return explorer.start(update, moving=[*ranking.artists, everywhere.artist, frame])
