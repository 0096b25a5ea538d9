import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.cli_runner import run

CLAIMS = """
from typing import NamedTuple
from hypothesis import strategies as st
from proofs_checks import Claim, Mutant, at_least, at_most

class Pair(NamedTuple):
    a: int
    b: int

PAIRS = st.builds(Pair, st.integers(0, 10**6), st.integers(0, 10**6))

def squares(p):
    return at_least(p.a**2 + p.b**2, 2 * p.a * p.b)

true = Claim("true", "<script>x", PAIRS, squares, mutants=[Mutant("no", lambda p: p.a < 9)])
false = Claim("false", "a + b <= 500", PAIRS, lambda p: at_most(p.a + p.b, 500))
"""

# The first process to make its 250th check says so and stands still, until it is killed.
STALLING = """
import itertools, os, pathlib, time
calls, plain = itertools.count(1), squares

def stalling(p):
    if next(calls) == 250 and not os.path.exists(FLAG):
        with open(FLAG, "a") as flag:
            print(os.getpid(), file=flag, flush=True)
            time.sleep(120)
    return plain(p)

true = Claim("true", "", PAIRS, stalling)
"""

PROGRAM = [sys.executable, "-m", "geomdepth", "verify"]


@pytest.fixture
def claims(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(CLAIMS)
    return path


@pytest.fixture
def flag(claims):
    path = claims.with_name("flag")
    claims.write_text(f"{CLAIMS}FLAG = {str(path)!r}{STALLING}")
    return path


def wait_for(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def stalled_process(flag):
    wait_for(lambda: flag.exists() and flag.read_text().endswith("\n"))
    return int(flag.read_text().split()[0])


def test_json_and_exit_code_of_the_catalogue():
    result = run("verify", "theorem-6", "example-3", "--dim", 2, "--examples", 20, "--json")
    document = json.loads(result.out)
    assert (result.code, document["version"], document["seed"]) == (0, 1, 0)
    theorem, example = document["claims"]
    assert (theorem["status"], theorem["holds"] + theorem["tight"]) == ("passed", 20)
    assert theorem["parts"][0]["extremal"][0]["value"] == "4/9"
    assert example["errata"][0]["confirmed"]


def test_a_counterexample_is_minimal_and_runs(claims):
    result = run("verify", claims, "--examples", 50)
    code = result.out[result.out.index("from proofs_checks") :].split("\n\n")[0]
    assert result.code == 1
    assert "instance = Pair(a=0, b=501)" in code
    rerun = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert rerun.stdout == "violated: 501 <= 500 is false\n"


def test_the_tutorial_gets_a_smallest_counterexample(tmp_path, monkeypatch):
    tutorial = (Path(__file__).parents[2] / "docs/verify.md").read_text()
    monkeypatch.chdir(tmp_path)
    Path("my_claims.py").write_text(tutorial.split("```python\n")[1].split("```")[0])
    result = run("verify", "my_claims.py")
    assert result.code == 1
    # The instance itself depends on the version of Hypothesis.
    namespace = {}
    exec(result.out[result.out.index("from proofs_checks") :].split("\n\n")[0], namespace)
    assert len(namespace["instance"].vertices) == 4
    assert namespace["claim"].check(namespace["instance"]).verdict == "violated"


def test_the_second_tutorial_leaves_its_question_open(tmp_path):
    tutorial = (Path(__file__).parents[2] / "docs/verify.md").read_text()
    path = tmp_path / "five_quarters.py"
    path.write_text(tutorial.split("```python\n")[2].split("```")[0])
    result = run("verify", path, "--examples", 100)
    assert result.code == 0
    assert "1/1" in result.out
    assert "five-quarters (open)" in result.out
    assert "no counterexample in 100 instances" in result.out


def test_an_inconclusive_claim_exits_with_3(claims):
    claims.write_text(CLAIMS + "false = Claim('x', '', st.nothing(), squares)")
    assert run("verify", claims, "--examples", 5).code == 3


def test_workers_and_loaded_modules_change_nothing(claims):
    arguments = [str(claims), "example-2", "--examples", "300", "--seed", "7", "--json"]
    environment = {**os.environ, "PYTHONHASHSEED": "11", "CI": "true"}
    other = subprocess.run(
        [*PROGRAM, *arguments, "--jobs", "2"], capture_output=True, text=True, env=environment
    )
    assert other.stdout == run("verify", *arguments).out
    counts = [json.loads(run("verify", claims, "--seed", s, "--json").out) for s in (1, 2)]
    assert counts[0]["claims"][1]["parts"] != counts[1]["claims"][1]["parts"]


def test_resuming_after_a_kill_and_a_torn_line(claims, flag):
    log = claims.with_name("log")
    arguments = [str(claims), "--json", "--log", str(log)]
    with subprocess.Popen([*PROGRAM, *arguments, "--seed", "5"]) as process:
        try:
            stalled_process(flag)
            assert "another run" in run("verify", *arguments).err
        finally:
            process.kill()
    expected = run("verify", claims, "--json", "--seed", 5).out
    resumed = run("verify", *arguments)
    assert resumed.out == expected
    assert "took 2 finished shards" in resumed.err

    whole = log.read_bytes()
    for length in (len(whole) - 1, len(whole) - 40, 15):
        log.write_bytes(whole[:length])
        assert run("verify", *arguments, "--seed", 5).out == expected
        assert log.read_bytes() == whole


def test_a_log_is_refused_unless_it_fits(claims):
    log = claims.with_name("log")
    arguments = ["verify", claims, "--examples", 5, "--log", log]
    run(*arguments)
    whole = log.read_text()
    assert "seed 0, but this run has 1" in run(*arguments, "--seed", 1).err
    for text, message in [
        (whole.replace('"version":1', '"version":2'), "format version 2"),
        (whole.replace('"counts":{', '"counts":{"vacuous":9,', 1), "line 2 is damaged"),
        ("my notes", "not a log"),
    ]:
        log.write_text(text)
        result = run(*arguments)
        assert (result.code, log.read_text()) == (2, text)
        assert message in result.err


def test_an_edited_claim_is_not_taken_from_the_log(claims):
    arguments = ["verify", claims, "--examples", 20, "--log", claims.with_name("log")]
    assert run(*arguments).code == 1
    claims.write_text(CLAIMS.replace("500", "10**7"))
    assert run(*arguments).code == 0


def test_losing_a_worker_of_a_dask_cluster(claims, flag):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    arguments = [str(claims), "--json", "--examples", "600"]
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        local_directory=str(claims.parent),
    ) as cluster:
        command = [*PROGRAM, *arguments, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                victim = stalled_process(flag)
                assert victim in [nanny.pid for nanny in cluster.workers.values()]
                psutil.Process(victim).kill()
                output = process.communicate(timeout=100)[0]
            finally:
                process.kill()
    assert output == run("verify", *arguments).out


def test_the_report_is_one_page_in_which_text_stays_text(claims):
    report = claims.with_name("report.html")
    run("verify", claims, "--examples", 30, "--seed", 3, "--report", report)
    page = report.read_text()
    assert page.count("<svg") == 2
    assert "&lt;script&gt;x" in page
    assert "--seed 3 --examples 30" in page
    assert not any(word in page for word in ("<script", "src=", "://"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["theorem6"], "did you mean theorem-6"),
        (["missing.py"], "cannot read missing.py"),
        (["theorem-6", "--dim", 50], "cannot be searched in dimension 50"),
        (["--jobs", 2, "--scheduler", "x"], "not both"),
        (["example-2", "--report", "missing/page.html"], "cannot write"),
        (["--report", "mine.py"], "would overwrite"),
    ],
)
def test_bad_arguments(arguments, message):
    result = run("verify", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("text", "message"),
    [("x = 1", "has no claim"), ("\n1 / 0", "line 2: ZeroDivisionError"), ("def", "SyntaxError")],
)
def test_bad_files(claims, text, message):
    claims.write_text(text)
    assert message in run("verify", claims).err


def test_list():
    assert "theorem-6" in run("verify", "--list").out
