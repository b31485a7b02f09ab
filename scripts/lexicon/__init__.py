"""The steps of scripts/build-lexicon."""
