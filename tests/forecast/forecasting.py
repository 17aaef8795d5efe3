"""Runs bpar-nnet forecast and backtest on text that a test makes."""

import json
from pathlib import Path
from typing import Any

from nnet.harness import Case, command
from support.commands import succeed


class ForecastCase(Case):
    def forecast(self, text: str | bytes, *words: str | Path, ranks: int = 0) -> str:
        return succeed(command("forecast", self.write("in.csv", text), *words, ranks=ranks))

    def column(self, text: str, index: int, *words: str) -> list[str]:
        return [line.split(",")[index] for line in self.forecast(text, *words).splitlines()[1:]]

    def values(self, text: str, *words: str) -> list[float]:
        """Of the last channel."""
        return [float(cell) for cell in self.column(text, -1, *words)]

    def backtest(self, path: Path, *words: str | Path) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(succeed(command("backtest", path, "--json", *words)))
        return report

    def assert_text_refused(self, cause: str, text: str, *words: str | Path) -> None:
        self.assert_refused(cause, "forecast", self.write("in.csv", text), *words)
