"""Kills, full disks, damage and rivals."""

import random
import signal
import subprocess
import time
import unittest

from sdm.stores import StoreCase, command, draw, sdm, text

KILLS = 200
# With these options a batch of SMALL goes to the journal, and one of LARGE makes a snapshot.
OPTIONS = ("--cells", 3000, "--mask-bits", 3, "--counter-bits", 64)
LENGTH, SMALL, LARGE = 60, 20, 600


def batch(count, seed):
    return draw(count, seed, LENGTH)


class Durability(StoreCase):
    def setUp(self):
        super().setUp()
        self.create(*OPTIONS, length=LENGTH)

    def assert_holds(self, vectors):
        """Sums are exact, so the store must read as one that took these and nothing else."""
        cues = self.file("cues", vectors[:: len(vectors) // 200 + 1])
        found = sdm("read", "--raw", self.store, cues)
        self.assertEqual(self.writes(), len(vectors))
        self.create(*OPTIONS, length=LENGTH)
        self.write(vectors)
        self.assertTrue(found == sdm("read", "--raw", self.store, cues))

    def test_kills_lose_nothing_acknowledged(self):
        chance = random.Random(1)
        kept, kills, acknowledged = [], 0, 0
        seconds = dict.fromkeys((SMALL, LARGE), 0.02)
        batches = [batch(size, seed) for size in seconds for seed in range(size, size + 4)]
        paths = [self.file(f"batch{i}", vectors) for i, vectors in enumerate(batches)]
        while kills < KILLS or acknowledged < 10:
            vectors, path = chance.choice(list(zip(batches, paths, strict=True)))
            size = len(vectors)
            writer = subprocess.Popen(command("write", self.store, path), stderr=subprocess.DEVNULL)
            time.sleep(chance.uniform(0.3, 1) * seconds[size])
            writer.kill()
            is_killed = writer.wait() == -signal.SIGKILL
            self.assertTrue(is_killed or writer.returncode == 0)
            # The moments follow the machine's speed, so that three writers in four are killed.
            seconds[size] *= 1.05 if is_killed else 0.86
            kills, acknowledged = kills + is_killed, acknowledged + (not is_killed)
            added = self.writes() - len(kept)
            self.assertIn(added, (0, size) if is_killed else (size,))
            kept += vectors[:added]
        self.assert_holds(kept)

    def test_writers_take_turns(self):
        batches = [batch(LARGE if seed % 2 else SMALL, seed) for seed in range(8)]
        paths = [self.file(f"batch{i}", vectors) for i, vectors in enumerate(batches)]
        jobs = [
            subprocess.Popen(command("write", self.store, path), stderr=subprocess.DEVNULL)
            for path in paths
        ]
        while any(job.poll() is None for job in jobs):
            self.assertEqual(self.writes() % SMALL, 0)
        self.assertEqual([job.returncode for job in jobs], [0] * 8)
        self.assert_holds([vector for vectors in batches for vector in vectors])

    def test_a_full_disk_keeps_the_old_state(self):
        self.write(batch(SMALL, 0))
        limit = f"--fsize={self.store.stat().st_size + 100}"
        for size in SMALL, LARGE:
            self.file("batch", batch(size, 1))
            limited = ["prlimit", limit, *command("write", "store", "batch")]
            self.assert_fails("store: cannot write: File too large", limited)
        self.assert_holds(batch(SMALL, 0))

    def test_damage_is_named_and_changes_nothing(self):
        self.write(batch(LARGE, 0))
        whole = self.store.read_bytes()
        for cause, content in [
            (r"damaged at byte \d+: block \d+", whole[:-9] + bytes([whole[-9] ^ 4]) + whole[-8:]),
            ("damaged at byte 0: the header", whole[:20] + b"\xff" + whole[21:]),
            ("damaged at byte 5000: the file is cut short", whole[:5000]),
            ("has format 2", whole[:8] + b"\x02" + whole[9:]),
        ]:
            self.store.write_bytes(content)
            for name in "read", "write":
                self.assert_refused(f"store: .*{cause}", name, "store", "vectors")

    def test_a_snapshot_keeps_links_and_permissions(self):
        link = self.folder / "link"
        link.symlink_to(self.store)
        self.store.chmod(0o640)
        sdm("write", link, self.file("batch", text(batch(LARGE, 0))))
        self.assertTrue(link.is_symlink())
        self.assertEqual(self.store.stat().st_mode & 0o777, 0o640)
        self.assertEqual(self.writes(), LARGE)


if __name__ == "__main__":
    unittest.main()
