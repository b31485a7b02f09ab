from annotation.questions import TASKS

LINEUP, LABEL, PAIR, SIMILARITY = (TASKS[name] for name in ("lineup", "label", "pair", "similarity"))
