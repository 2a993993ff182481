import numpy as np
import pytest
from scripted import SIZE, covered_ball, frame_times, play, seen

torch = pytest.importorskip("torch", reason="needs the train extra")

from qqstr_ros import InputError, Parameters, Tracker  # noqa: E402
from qqstr_ros.cli.main import main  # noqa: E402
from qqstr_ros.scene.network import load_network, weights_file  # noqa: E402
from qqstr_ros.sra.refining import CONDITION  # noqa: E402
from qqstr_ros.srr.hypotheses.cues import FEATURES, PRESENT  # noqa: E402
from qqstr_ros.training import relations, trajectories  # noqa: E402
from qqstr_ros.training.clips import Clip  # noqa: E402
from qqstr_ros.training.episodes import from_returns  # noqa: E402
from qqstr_ros.training.export import restore  # noqa: E402


def candidates(count):
    features = np.random.default_rng(0).normal(0, 0.5, (3, count, FEATURES)).astype(np.float32)
    features[..., PRESENT] = 1
    return features


@pytest.mark.parametrize(
    ("part", "module", "features"),
    [
        ("relations", relations.RelationPredictor(), candidates(9)),
        ("trajectories", trajectories.Refiner(), candidates(1)[:, 0, :CONDITION].copy()),
    ],
)
def test_the_shipped_export_is_the_module(part, module, features):
    restore(module, weights_file(part))
    assert load_network(part)(features) == pytest.approx(module(torch.tensor(features)).detach().numpy(), abs=1e-4)


def test_the_predictor_takes_candidates_in_any_order_and_ignores_padding():
    predictor, features, order = load_network("relations"), candidates(5), [3, 0, 4, 2, 1]
    assert predictor(features[:, order].copy()) == pytest.approx(predictor(features)[:, order], abs=1e-4)
    assert predictor(np.pad(features, ((0, 0), (0, 2), (0, 0))))[:, :5] == pytest.approx(predictor(features), abs=1e-4)


def test_a_return_tells_which_container_was_right():
    actors = covered_ball()
    examples = list(from_returns(Clip(SIZE, [(seen(actors, time), time) for time in frame_times(5)])))
    assert examples
    assert all(example.likelihoods[1] == 1 and example.likelihoods[0] < 0.05 for example in examples)


@pytest.mark.parametrize(
    ("part", "options"), [(relations, {}), (relations, {"self_supervised": True}), (trajectories, {})]
)
def test_a_seed_gives_the_same_weights_and_they_load(tmp_path, part, options):
    for name in "ab":
        part.train([], tmp_path / name, 3, scenes=2, steps=20, **options)
    (first,), (second,) = (tmp_path / "a").iterdir(), (tmp_path / "b").iterdir()
    assert first.read_bytes() == second.read_bytes()
    weights = {"weights": str(tmp_path / "a")}
    tracker = Tracker(SIZE, Parameters.model_validate({"srr": weights, "sra": weights}))
    assert first in (tracker.reasoner.predictor.path, tracker.analyst.refiner.path)
    assert len(play(covered_ball(), 5, tracker=tracker)[-1]) == 2


def test_unlabelled_recordings_teach_it_a_container_that_it_doubted(tmp_path):
    """The label says that a cube is solid. This one is hollow, as the ball's return shows."""
    actors = covered_ball()
    actors[1].label = "cube"
    rows = [
        f"{frame},-1,{','.join(map(str, box))},1,{label}"
        for frame, found in enumerate((seen(actors, time) for time in frame_times(5)), 1)
        for box, label in zip(found.boxes, found.labels, strict=True)
    ]
    (tmp_path / "game").mkdir()
    (tmp_path / "game" / "detections.csv").write_text("\n".join(["frame,id,x,y,w,h,conf,label", *rows]))
    (tmp_path / "game" / "seqinfo.ini").write_text("[Sequence]\nimWidth=640\nimHeight=480\n")
    assert main(["train", "relations", str(tmp_path / "game"), "-o", str(tmp_path / "weights")]) == 0

    def belief(weights):
        places = play(actors, 1.4, tracker=Tracker(SIZE, Parameters.model_validate({"srr": {"weights": weights}})))[
            -1
        ].places
        return places["probability"][places["state"] == 2].sum()

    assert belief(str(tmp_path / "weights")) > belief("") + 0.01


def test_recordings_with_no_episode_are_refused(tmp_path):
    (tmp_path / "still.csv").write_text("frame,id,x,y,w,h\n1,-1,5,5,9,9\n2,-1,5,5,9,9\n")
    with pytest.raises(InputError, match="nothing to learn from"):
        relations.train([tmp_path / "still.csv"], tmp_path, 0)
