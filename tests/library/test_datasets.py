import zipfile

import numpy as np
import pytest

from coursekit import datasets

ROWS = {
    "adult": 48_842,
    "ames": 2_930,
    "bank_marketing": 45_211,
    "breast_cancer_diagnostic": 569,
    "breast_cancer_original": 699,
    "california_housing": 20_640,
    "cora_citations": 5_429,
    "cora_papers": 2_708,
    "diabetes": 442,
    "donations": 3_120,
    "german_credit": 1_000,
    "hypothyroid": 3_163,
    "incentive_trial": 2_834,
    "letter": 20_000,
    "motorcycle": 133,
    "movielens_movies": 9_066,
    "movielens_ratings": 100_004,
    "newsgroups": 2_965,
    "nyc_weather": 26_115,
    "polarity": 2_000,
    "tv_churn": 9_379,
}


@pytest.mark.parametrize("name", ROWS)
def test_each_table_loads_with_its_credit(name):
    load = getattr(datasets, f"load_{name}")
    assert len(load()) == ROWS[name]
    assert "Credit:" in load.__doc__ and "Terms:" in load.__doc__


def test_faults_are_kept():
    assert (
        (datasets.load_hypothyroid(raw=True) == "?").sum().sum()
        == datasets.load_hypothyroid().isna().sum().sum()
        > 0
    )
    assert datasets.load_nyc_weather()["wind_speed"].max() > 1000
    assert datasets.load_polarity()["fold"].value_counts().tolist() == [200] * 10


@pytest.mark.parametrize("zipped", [False, True])
def test_kdd98_joins_targets_by_control_number(tmp_path, zipped):
    files = {
        "cup98LRN.txt": "ZIP,AGE,CODE,CONTROLN,TARGET_B,TARGET_D\r\n"
        "01234-,.,NA,1,0,0\r\n61081, , ,2,1,4.5\r\n",
        "cup98VAL.txt": "ZIP,AGE,CODE,CONTROLN\n00501,60,X,7\n99999-,,Y,5\n",
        "valtargt.txt": "CONTROLN,TARGET_B,TARGET_D\n5,1,20\n7,0,0\n",
    }
    for name, text in files.items():
        if zipped and name.startswith("cup"):
            with zipfile.ZipFile(tmp_path / name.lower().replace("txt", "zip"), "w") as archive:
                archive.writestr(name, text)
        else:
            (tmp_path / name).write_bytes(text.encode())
    learning, validation = datasets.read_kdd98(tmp_path)
    assert learning["ZIP"].tolist() == ["01234", "61081"] and learning["AGE"].isna().all()
    assert learning["CODE"].isna().tolist() == [False, True]
    assert validation[["CONTROLN", "TARGET_D"]].to_numpy().tolist() == [[7, 0], [5, 20]]

    (tmp_path / "valtargt.txt").write_text("CONTROLN,TARGET_B,TARGET_D\n5,1,20\n")
    with pytest.raises(ValueError, match="no target for 1 of the rows"):
        datasets.read_kdd98(tmp_path)
    (tmp_path / "valtargt.txt").unlink()
    with pytest.raises(FileNotFoundError, match="valtargt.txt"):
        datasets.read_kdd98(tmp_path)


def test_movielens_100k(tmp_path):
    lines = [f"{user}\t2\t{user}\t88125094{user}\n" for user in range(1, 6)]
    (tmp_path / "u.data").write_text("".join(lines))
    (tmp_path / "u.item").write_bytes(
        '1|"Misérables, Les (1995)|01-Jan-1995||x|0\n2|B|||y|1\n'.encode("latin-1")
    )
    for k, line in enumerate(lines, 1):
        (tmp_path / f"u{k}.test").write_text(line)
        (tmp_path / f"u{k}.base").write_text("".join(other for other in lines if other != line))
    ratings, movies, folds = datasets.read_movielens_100k(tmp_path)
    assert ratings.iloc[2].tolist() == [3, 2, 3, 881250943]
    assert movies["title"].tolist() == ['"Misérables, Les (1995)', "B"]
    assert [(len(train), test["userId"].item()) for train, test in folds] == [
        (4, k) for k in range(1, 6)
    ]
    (tmp_path / "u3.test").write_text("user,item,rating,time\n")
    with pytest.raises(ValueError, match="u3.test must have four whole numbers"):
        datasets.read_movielens_100k(tmp_path)


@pytest.mark.parametrize("shape", datasets.SHAPES)
def test_without_noise_a_points_nearest_neighbour_shares_its_class(shape):
    X, y = datasets.simulate_shape(shape, n=300, noise=0)
    distances = np.linalg.norm(X[:, None] - X, axis=-1) + np.diag(np.full(300, np.inf))
    assert (y[distances.argmin(axis=1)] == y).all() and y.sum() == 150
