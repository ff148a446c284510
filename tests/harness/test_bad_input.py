import pytest

from augbench.harness.errors import unknown

RUN = "run --dataset waves.npz --profile smoke "


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        (RUN + "--methods jiter", "did you mean 'jitter'"),
        (RUN + "--methods Jitter", "did you mean 'jitter'"),
        (RUN + "--classifiers minirockt", "did you mean 'minirocket'"),
        (RUN + "--classifiers sklearn.svm.Nothing", "sklearn.svm.Nothing"),
        (RUN + "--set rcgan.iteration=5", "did you mean 'iterations'"),
        (RUN + "--set rcgn.iterations=5", "did you mean 'rcgan'"),
        (RUN + "--set rcgan.iterations=many", "integer"),
        (RUN + "--set jitter.sigma=-1", "greater than 0"),
        (RUN + "--set sigma=1", "METHOD.OPTION=VALUE"),
        (RUN + "--methods jitter --set scale.sigma=1", "does not run"),
        (RUN + "--methods jitter+smote", "can follow a +"),
        (RUN + "--methods class-weight+clean", "adds no rows"),
        (RUN + "--methods clean", "jitter+clean"),
        (RUN + "--methods jitter@R/R", "R/R+F"),
        (RUN + "--placement R/F", "feature-mlp"),
        (RUN + "--ratios 0", "above 0"),
        (RUN + "--ratios nan", "above 0"),
        (RUN + "--ratios 1e9", "up to 100"),
        (RUN + "--metric f1_macro", "macro_f1"),
        (RUN + "--split oficial", "did you mean 'official'"),
        (RUN + "--split official", "official"),
        (RUN + "--folds 1", "greater than or equal to 2"),
        (RUN + "--folds many", "--folds"),
        (RUN + "--seed -1", "seed"),
        (RUN + "--method jitter", "--methods"),
        (RUN + "--plugin absent.py", "absent.py"),
        (RUN + "--data-dir absent", "absent"),
        (RUN + "--out waves.npz", "waves.npz"),
        ("run --suite raod", "road"),
        ("run --dataset GunPiont", "GunPoint"),
        ("run --dataset uah-driveset", "uah-driveset"),
        ("run --suite road --profile quik", "did you mean 'quick'"),
        ("run", "--suite"),
        ("run absent.yaml", "absent.yaml"),
        ("run waves.npz", "--dataset"),
        ("rnu", "run"),
        ("report absent", "holds no study"),
        ("status absent", "holds no study"),
        ("augment waves.npz --out more.npz", "--method"),
        ("augment waves.npz --method jitter --out waves.npz", "is the input"),
        ("augment waves.npz --method jitter --out more.xyz", ".npz"),
        ("augment waves.npz --method class-weight --out more.npz", "adds no rows"),
    ],
)
def test_bad_input_gets_one_line_of_advice_and_status_2(command, waves, line, advice):
    done = command(*line.split())
    assert done.returncode == 2
    assert len(done.stderr.splitlines()) == 1
    assert advice in done.stderr
    assert [path.name for path in waves.parent.iterdir()] == ["waves.npz"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [("method: [jitter]", "did you mean 'methods'"), ("a: [", "not valid YAML"), ("", "settings")],
)
def test_a_bad_study_file_is_explained(command, tmp_path, text, advice):
    (tmp_path / "study.yaml").write_text(text)
    done = command("run", "study.yaml")
    assert (done.returncode, advice in done.stderr) == (2, True)


def test_a_folder_with_the_users_own_report_is_left_alone(command, waves, tmp_path):
    (tmp_path / "report.tex").write_text("my thesis")
    done = command("run", "--dataset", waves, "--methods", "none", "--out", ".")
    assert (done.returncode, "report.tex" in done.stderr) == (2, True)
    assert (tmp_path / "report.tex").read_text() == "my thesis"


def test_a_name_in_capitals_is_suggested_as_it_is_spelt():
    assert "did you mean 'ECG200'" in str(unknown("dataset", "ecg20", ["ECG200", "Coffee"]))
