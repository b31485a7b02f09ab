from annotation.questions.ready_made import READY_MADE, STANDARD

LINEUP, LABEL, PAIR, SIMILARITY = (READY_MADE[key] for key in STANDARD)
