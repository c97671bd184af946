import numpy as np

from fetchwell.conversion.html.selection.scoring.network import MODEL_FILE
from fetchwell.conversion.html.selection.scoring.tree import Tree
from training.fingerprint import fingerprint


def test_the_model_file_was_trained_on_today_s_features():
    with np.load(MODEL_FILE) as model:
        np.testing.assert_allclose(
            fingerprint(),
            model["known_features"],
            rtol=1e-5,
            atol=1e-5,
            err_msg="Retrain: see docs/extraction.md.",
        )


def test_the_tree_of_the_example_in_its_module():
    runs = [(0, 1), (1, 2), (2, 3), (1, 3), (1, 3), (3, 4), (0, 4)]
    tree = Tree(np.array([(descriptor, *run) for descriptor, run in enumerate(runs)]).T, np.arange(4))
    assert np.transpose(tree.groups).tolist() == [[1, 3], [0, 4]]
    assert (tree.parents.tolist(), tree.depths.tolist()) == ([1, 0, 0, 1], [1, 2, 2, 1])
