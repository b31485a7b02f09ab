"""From answers to figures, charts and downloads. `findings.analyse` is the one computation behind them all."""
