"""From answers to findings, without Django. `findings.analyse` is the one computation behind every report."""
