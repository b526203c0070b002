import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and locales")

WORD_COUNT = [sys.executable, "-m", "mrskel", "run", "word_count", "-"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def test_an_ascii_locale_gets_escapes():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    environment = os.environ | ascii_only | {"PYTHONIOENCODING": ""}
    done = subprocess.run(WORD_COUNT, input="café".encode(), capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")
    assert rb"caf\xe9" in done.stdout


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen(WORD_COUNT, **PIPES) as process:
        process.stdout.close()
        process.stdin.write(b"word")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_an_interrupt_is_quiet_and_leaves_nothing(tmp_path):
    def heed_interrupts():  # a shell's background jobs ignore them
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(WORD_COUNT, **PIPES, env=environment, preexec_fn=heed_interrupts) as job:
        job.stdin.write(b"word " * 10**6)  # more than a pipe holds, so the command is reading
        job.send_signal(signal.SIGINT)
        assert (job.communicate(), job.returncode) == ((b"", b""), 130)
    assert not list(tmp_path.iterdir())
