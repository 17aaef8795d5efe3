"""Watches whole jobs from outside: their errors, their statistics and their environment."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from support.commands import TIMED_OUT, on_ranks, run, succeed

JOBS = Path(os.environ["JOBS"]).resolve()

MISUSES = {
    "send_to_nobody": "bpar_send: there is no rank 7 in a job of 1",
    "send_to_self": "bpar_send: rank 0 would wait for itself",
    "negative_size": "bpar_broadcast: the size -1 is negative",
    "bits_of_doubles": "a bitwise reduction needs integers",
    "end_before_begin": "bpar_exchange_end: the exchange has not begun",
    "free_in_flight": "bpar_exchange_free: the exchange has begun and not ended",
    "too_many_ranks": "the placement needs 9 ranks, and the job has 1",
    "no_placement": "the placement is invalid: it must have 1 to 4 dimensions",
    "too_large": "bytes are over 2^60",
    "other_shape": "bpar_redistribute: the arrays differ in their extents or elements",
    "start_twice": "bpar_init: the runtime is running already",
    "use_after_finalize": "bpar_barrier: the runtime is not running",
}


class Errors(unittest.TestCase):
    def assert_fails(self, command, cause, environment=None):
        done = run(command, environment)
        self.assertNotIn(done.returncode, (0, TIMED_OUT))
        self.assertIn("bpar: error: ", done.stderr.decode())
        self.assertIn(cause, done.stderr.decode())

    def test_misuse_is_named(self):
        for job, cause in MISUSES.items():
            with self.subTest(job):
                self.assert_fails([JOBS, job], cause)

    def test_an_error_on_one_rank_ends_all(self):
        self.assert_fails(on_ranks(3, JOBS, "fail_on_last_rank"), "is on fire (on rank 2)")

    def test_ends_that_disagree_are_found(self):
        self.assert_fails(on_ranks(2, JOBS, "send_too_little"), "sent fewer bytes than expected")
        self.assert_fails(on_ranks(2, JOBS, "send_too_much"), "a transfer failed")

    def test_an_unwritable_file_is_named(self):
        for variable in ("BPAR_STATS", "BPAR_TRACE"):
            cause = f"{variable} file /no/such/folder/out.json: No such file"
            self.assert_fails(on_ranks(2, JOBS), cause, {variable: "/no/such/folder/out.json"})


class Jobs(unittest.TestCase):
    def test_stats_land_in_the_starting_folder(self):
        with tempfile.TemporaryDirectory() as name:
            folder, environment = Path(name), {"BPAR_STATS": "stats.json"}
            done = run(on_ranks(3, JOBS, "count_and_move"), environment, folder)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(os.listdir(folder), ["stats.json"])
            stats = json.loads((folder / "stats.json").read_text())
        self.assertEqual(stats["version"], 1)
        self.assertEqual([rank["rank"] for rank in stats["ranks"]], [0, 1, 2])
        self.assertEqual([rank["iterations"] for rank in stats["ranks"]], [10, 11, 12])
        for rank in stats["ranks"]:
            self.assertEqual((rank["messages_sent"], rank["bytes_sent"]), (1, 8))
            self.assertGreater(rank["peak_rss_bytes"], 1 << 20)

    def test_a_late_peer_shows_as_waiting(self):
        with tempfile.TemporaryDirectory() as name:
            files = {variable: f"{name}/{variable}" for variable in ("BPAR_STATS", "BPAR_TRACE")}
            succeed(on_ranks(2, JOBS, "come_late"), files)
            stats, trace = (json.loads(Path(file).read_text()) for file in files.values())
        late, early = stats["ranks"]
        self.assertGreater(late["serial_seconds"], 0.6)
        self.assertGreater(early["waiting_seconds"], 0.3)
        self.assertGreater(early["transfer_seconds"], 0)
        events = {event["name"]: event for event in trace["traceEvents"] if event["tid"] == 2}
        self.assertEqual(events["thread_name"]["args"], {"name": "rank 1"})
        self.assertEqual(events["cyclic transfer"]["args"]["received"], 1 << 19)
        self.assertEqual(events["mailbox receive"]["args"], {"from": 0, "received": 1})
        for name in ("cyclic transfer", "broadcast"):
            waited = events[name]["args"]["waited_ns"]
            self.assertTrue(0 < waited < events[name]["dur"] * 1000, events[name])

    def test_the_program_may_start_mpi_itself(self):
        done = run(on_ranks(3, JOBS, "share_mpi"))
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_lone_process_needs_no_folder_that_another_could_remove(self):
        done = run([JOBS, "count_and_move"], {"TMPDIR": "/dev/null/folder"})
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_starting_leaves_the_environment_and_errno_alone(self):
        for command in ([JOBS, "show_state"], on_ranks(1, JOBS, "show_state")):
            before, after, _ = succeed(command).split("(end)\n")
            self.assertIn("SET_EARLIER=1", before)
            self.assertEqual(before, after)


if __name__ == "__main__":
    unittest.main()
