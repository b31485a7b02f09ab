"""Reruns the paper's experiments on machines: its Table 1, Figure 2 and Table 4."""
