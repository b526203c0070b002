"""What a failure shows: the muscle's own frames, and the lines that built the program."""

import pickle
import subprocess
import sys
import traceback

import pytest

import mrskel as ms
from mrskel.runtime import strands

WAYS = {
    "run": lambda program, x, **options: program.run(x, **options),
    "trace": lambda program, x, **options: program.trace(x, **options),
    "submit": lambda program, x, **options: program.submit(x, **options).result(),
    "stream": lambda program, x, **options: next(program.stream([x], **options)),
}


def divide(x):
    return 1 / x


def invert(x):
    return divide(x)


def failure(program, x, way="run", **options):
    try:
        WAYS[way](program, x, **options)
    except Exception as error:
        return error
    raise AssertionError("it did not fail")


def functions(error):
    return [frame.name for frame in traceback.extract_tb(error.__traceback__)][2:]


def line_here():
    return sys._getframe(1).f_lineno


@pytest.mark.parametrize("backend", ["sequential", "threads"])
@pytest.mark.parametrize("way", WAYS)
def test_a_failure_shows_the_muscle_and_the_lines_that_built_the_program(way, backend):
    first = line_here()
    inner = ms.Map(range, invert, sum)
    program = ms.Pipe(abs, ms.Farm(inner))
    error = failure(pickle.loads(pickle.dumps(program)), 3, way, backend=backend)
    assert functions(error) == ["invert", "divide"]
    assert error.__notes__[0].splitlines() == [
        "Raised inside Pipe > Farm > Map > Seq > invert",
        f'  Pipe > Farm: File "{__file__}", line {first + 2}: '
        "program = ms.Pipe(abs, ms.Farm(inner))",
        f'  Map > Seq: File "{__file__}", line {first + 1}: inner = ms.Map(range, invert, sum)',
    ]


@pytest.mark.parametrize("way", WAYS)
def test_a_builtin_muscle_has_no_frames(way):
    assert functions(failure(ms.Seq(int), "x", way)) == []


def test_a_run_inside_a_muscle_adds_no_frames_of_ours():
    error = failure(ms.Map(range, lambda x: ms.Seq(invert).run(x), sum), 1)
    assert functions(error) == ["<lambda>", "invert", "divide"]
    assert error.__notes__[0].count("error = failure(") == 2  # for the outer run, and the inner


def test_stock_skeletons_and_muscles_are_left_out():
    def mapper(chunk, emit):
        emit(1, divide(0))

    error = failure(ms.MapReduce(mapper, "sum"), [1])
    headline, source = error.__notes__[0].splitlines()
    assert functions(error) == ["mapper", "divide"]
    assert headline.startswith("Raised inside MapReduce > map phase > ")
    assert "Seq" not in headline
    assert source.endswith('error = failure(ms.MapReduce(mapper, "sum"), [1])')


def test_an_application_is_traced_to_the_line_that_called_it():
    product = ms.apps.matmul()
    _, source = failure(product, None).__notes__[0].splitlines()
    assert source.endswith(": product = ms.apps.matmul()")


def test_a_users_skeleton_is_traced_past_its_constructor():
    class Wrapper(ms.Skeleton):
        def __init__(self, body):
            self._set(body=body)

        def plan(self, x, run):
            return (yield from self.body.plan(x, run))

    program = Wrapper(ms.Seq(invert))
    assert failure(program, 0).__notes__[0].endswith(": program = Wrapper(ms.Seq(invert))")


def test_a_fault_of_the_scheduler_keeps_its_frames(monkeypatch):
    monkeypatch.setattr(strands, "Siblings", None)
    assert functions(failure(ms.Map(range, abs, sum), 2))[-2:] == ["advance", "_fork"]


def test_all_frames_can_be_asked_for(monkeypatch):
    monkeypatch.setenv("MRSKEL_FULL_TRACEBACK", "1")
    assert {"run_plan", "advance", "divide"} <= set(functions(failure(ms.Seq(invert), 0)))


def test_a_notebook_cell_is_named_and_quoted(tmp_path):
    script = f"""
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(ipython_dir={str(tmp_path)!r})
shell.run_cell("import mrskel as ms\\nparse = ms.Seq(int)", store_history=True)
shell.run_cell("print(*parse.submit('x').exception().__notes__)", store_history=True)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "  Seq: Cell In[1], line 2: parse = ms.Seq(int)\n" in done.stdout


def test_a_branch_on_a_stream_is_named_as_in_a_run():
    for program in (ms.If(bool, abs, ms.Farm(invert, 2)), ms.If(invert, abs, ms.Farm(abs, 2))):
        assert failure(program, 0, "stream").__notes__ == failure(program, 0).__notes__


@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_compiled_code_fails_with_no_frames_of_ours(backend):
    @ms.jit
    def overrun(chunk, emit):
        emit(1, chunk[len(chunk)])

    error = failure(ms.MapReduce(overrun, "sum"), range(3), backend=backend)
    assert (type(error), functions(error)) == (IndexError, [])
    error = failure(ms.Seq(ms.jit(lambda x: x.missing)), 1, backend=backend)
    assert (type(error), functions(error)) == (ms.CompileError, [])
