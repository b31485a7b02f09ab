"""The words that mean the same in a study, in its exports and in a file to analyse."""

ORIGINAL = "original"  # stands for the method of an unchanged text, so no method may have this name
INSTRUCTED_CHECK, IDENTICAL_PAIR, PRACTICE = "instructed check", "identical pair", "practice"
