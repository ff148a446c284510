import pytest

from augbench.harness.arms import Resolver
from augbench.harness.notation import Placement, parse_settings, split_list
from augbench.harness.registry import Registry
from augbench.harness.study import Study


def arm(name, **settings):
    return Resolver(Study.of(**settings), Registry()).arm(name)


def test_every_part_of_a_method_is_read():
    found = arm("noised:ratio=0.2+smote+jitter:sigma=1e+1+scale+clean@F/R+F#3")
    assert [step.name for step in found.steps] == ["noised", "smote", "jitter", "scale"]
    assert found.work.noised.ratio == 0.2
    assert found.work.transforms[0].sigma == 10
    assert found.work.clean
    assert (found.placement, found.reseed) == (Placement("F", "R+F"), 3)


def test_inline_options_beat_set_which_beats_the_profile():
    asked = {"profile": "smoke", "options": {"rcgan": {"iterations": 7}}}
    assert arm("rcgan", profile="smoke").method.iterations < arm("rcgan").method.iterations
    assert arm("rcgan", **asked).method.iterations == 7
    assert arm("rcgan:iterations=9", **asked).method.iterations == 9


def test_commas_inside_brackets_do_not_split():
    assert split_list("a:x=[1,2], b,,c:y=(3,4)") == ["a:x=[1,2]", "b", "c:y=(3,4)"]


def test_an_import_path_can_own_options():
    texts = ["sklearn.svm.SVC.C=1e-3", "sklearn.svm.SVC.kernel=rbf", "a.b=True", "a.c=null"]
    assert parse_settings(texts) == {
        "sklearn.svm.SVC": {"C": 0.001, "kernel": "rbf"},
        "a": {"b": True, "c": None},
    }


@pytest.mark.parametrize("ratios", ["1.0,0.50,Balance,1", [1, 0.5, "balance"]])
def test_a_ratio_has_one_spelling(ratios):
    assert Study.of(ratios=ratios).ratios == ("1", "0.5", "balance")


def test_a_study_file_finds_paths_from_its_own_folder_and_survives_saving(tmp_path, waves):
    file = tmp_path / "study.yaml"
    file.write_text("datasets: [waves.npz, GunPoint]\nlearning-curve: 0.5\nlabel: 3\n")
    study = Study.load(file)
    assert study.datasets == (str(waves), "GunPoint")
    assert (study.learning_curve, study.label) == ((0.5,), "3")
    file.write_text(study.to_yaml())
    assert Study.load(file) == study
