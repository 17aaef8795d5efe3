"""Pipes, checkpoints and ranks."""

import os
import signal
import subprocess
import time
import unittest
from pathlib import Path

from forecast.forecasting import ForecastCase
from forecast.generated import HOUR, Kind
from nnet.harness import command
from support.commands import run, succeed

# Long enough for two reviews, with two networks.
LONG = Kind(8500, HOUR, (24, 168), missing=0.01).csv(1, channels=5)
HEADER, *ROWS = LONG.splitlines(keepends=True)


def part(first, end):
    return HEADER + "".join(ROWS[first:end])


class Streams(ForecastCase):
    def start(self, *words):
        process = subprocess.Popen(
            command("forecast", "-", *words),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def feed(self, process, text):
        process.stdin.write(text)
        process.stdin.flush()

    def test_a_pipe_equals_a_file(self):
        done = run(command("forecast", "-"), stdin=LONG.encode())
        self.assertEqual(done.stdout.decode(), self.forecast(LONG))

    def test_forecasts_come_while_the_pipe_is_open(self):
        process = self.start("--every=50", "--horizon=2")
        self.feed(process, HEADER)
        for end in 50, 100, 150:
            self.feed(process, "".join(ROWS[end - 50 : end]))
            if end == 50:
                self.assertEqual(process.stdout.readline(), "origin," + HEADER)
            for line in self.forecast(part(0, end), "--horizon=2").splitlines()[1:]:
                self.assertEqual(process.stdout.readline(), f"{ROWS[end - 1][:16]},{line}\n")

    def test_forecasts_do_not_change_what_is_learned(self):
        rolling = self.forecast(LONG, "--every=1700", "--horizon=1").splitlines()[-1]
        self.assertEqual(rolling[17:], self.forecast(LONG, "--horizon=1").splitlines()[-1])

    def test_memory_does_not_grow(self):
        def peak():
            status = Path(f"/proc/{process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0])

        process = self.start("--every=100000", "--horizon=1")
        block = "".join(row.split(",")[1] + "\n" for row in ROWS[:5000]) * 20
        peaks = []
        for _ in range(5):
            self.feed(process, block)
            process.stdout.readline()
            peaks.append(peak())
        self.assertLess(peaks[-1] - peaks[1], 1000)

    def test_a_silent_stream_is_saved_and_a_signal_saves_the_rest(self):
        saved = self.folder / "saved"
        process = self.start("--checkpoint", saved, "--every=100", "--horizon=1")
        self.feed(process, part(0, 100))
        expected, deadline = self.forecast(part(0, 100)).encode(), time.monotonic() + 60
        # A slow run also saves on its way to the last row.
        while run(command("forecast", "-", "--checkpoint", saved)).stdout != expected:
            self.assertLess(time.monotonic(), deadline, "the silent stream was not saved")
            time.sleep(0.1)
        self.feed(process, "".join(ROWS[100:200]) + ROWS[200][:-3])
        for _ in range(3):
            process.stdout.readline()
        process.terminate()
        self.assertEqual(process.wait(30), -signal.SIGTERM)
        self.assertEqual(self.forecast("", "--checkpoint", saved), self.forecast(part(0, 200)))

    def test_a_signal_after_one_row_leaves_no_checkpoint_without_a_step(self):
        saved = self.folder / "saved"
        process = self.start("--checkpoint", saved)
        # The comments are more than a pipe holds, so the row has been read once they are written.
        self.feed(process, part(0, 1) + f"# {'-' * 1000}\n" * 2000)
        process.terminate()
        self.assertEqual(process.wait(60), -signal.SIGTERM)
        self.assertEqual(
            self.forecast(part(0, 100), "--checkpoint", saved), self.forecast(part(0, 100))
        )


class Checkpoints(ForecastCase):
    def test_resuming_on_other_ranks_equals_never_stopping(self):
        whole, saved = self.folder / "whole", self.folder / "saved"
        expected = self.forecast(LONG, "--checkpoint", whole)
        cuts = [0, 300, 4100, 4101, 8200, 8500]
        for first, end, ranks in zip(cuts, cuts[1:], [0, 2, 5, 0, 3], strict=False):
            found = self.forecast(part(first, end), "--checkpoint", saved, ranks=ranks)
        self.assertEqual(found, expected)
        self.assertEqual(saved.read_bytes(), whole.read_bytes())

    def test_a_file_that_has_grown(self):
        saved = self.folder / "saved"
        self.forecast(part(0, 200), "--checkpoint", saved)
        self.assertEqual(
            self.forecast(part(0, 300), "--checkpoint", saved), self.forecast(part(0, 300))
        )
        bare_row = self.forecast(ROWS[300], "--checkpoint", saved)
        self.assertEqual(bare_row, self.forecast(part(0, 301)))

    def test_a_checkpoint_keeps_its_link_and_permissions(self):
        saved, link = self.folder / "saved", self.folder / "link"
        self.forecast(part(0, 100), "--checkpoint", saved)
        link.symlink_to(saved)
        for end, mode in (110, 0o600), (120, 0o666):
            saved.chmod(mode)
            expected = self.forecast(part(0, end), "--checkpoint", link)
            self.assertEqual(saved.stat().st_mode & 0o777, mode)
            self.assertEqual(self.forecast("", "--checkpoint", saved), expected)

    def test_a_fault_leaves_the_checkpoint(self):
        saved = self.folder / "saved"
        self.forecast(part(0, 200), "--checkpoint", saved)
        before = saved.read_bytes()
        for cause, text, *words in [
            (":12: ", part(200, 210) + ROWS[210][:17] + "x,1,1,1,1\n"),
            (":4: .* out of order", part(0, 2) + ROWS[0]),
            ('column 2 is "d0"', part(200, 210).replace("c0", "d0")),
            ("other options", part(200, 210), "--fields=3"),
        ]:
            self.assert_text_refused(cause, text, "--checkpoint", saved, *words)
        self.assertEqual(saved.read_bytes(), before)
        self.assertEqual(sorted(os.listdir(self.folder)), ["in.csv", "saved"])
        for cause, content in {
            "is damaged": before[:-100],
            "damaged": before[:500] + b"?" + before[501:],
            "another version": before.replace(b"checkpoint 1", b"checkpoint 2"),
            "not a checkpoint": LONG,
        }.items():
            self.assert_text_refused(cause, HEADER, "--checkpoint", self.write("bad", content))


class Ranks(ForecastCase):
    def test_all_synapses_on_ranks_change_nothing(self):
        text, words = part(0, 150), ["--fields=3", "--method=network"]
        self.assertEqual(
            self.forecast(text, *words, "--all-synapses", ranks=3), self.forecast(text, *words)
        )

    def test_a_backtest_on_ranks(self):
        words = ["backtest", self.write("in.csv", part(0, 300)), "--origins=2"]
        self.assertEqual(succeed(command(*words, ranks=2)), succeed(command(*words)))

    def test_an_error_ends_all_ranks(self):
        path = self.write("in.csv", part(0, 4200) + ROWS[0])
        self.assert_refused(":4202: .* out of order", "forecast", path, ranks=3)
        path = self.write("in.csv", part(0, 100))
        self.assert_refused(
            "a layer's neurons", "forecast", path, "--fields=200", "--refractory=9", ranks=2
        )


if __name__ == "__main__":
    unittest.main()
