import subprocess
import sys

from perceptron_lab.output import sources


def test_an_experiments_sources_hold_all_that_it_loads_and_no_other_experiment():
    program = (
        "import sys, perceptron_lab as lab; before = set(sys.modules); "
        "lab.fit_encoder(seeds=1, epochs=1); print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    needed = set(sources.experiment_sources("fit_encoder"))
    assert {name for name in loaded if name.startswith("perceptron_lab.")} <= needed
    assert not [name for name in needed if "bell" in name or "chapter" in name or "report" in name]
    assert "perceptron_lab.models.levenberg_marquardt" not in needed


def test_code_saved_since_it_was_loaded_matches_no_run(monkeypatch):
    monkeypatch.setattr(sources, "LOADED_AT", float("inf"))
    assert sources.fingerprint("fit_encoder") == sources.fingerprint("fit_encoder")
    monkeypatch.setattr(sources, "LOADED_AT", -1)
    assert sources.fingerprint("fit_encoder") != sources.fingerprint("fit_encoder")
