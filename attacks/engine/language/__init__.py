"""Models and vectors from outside, which help to choose and to judge edits."""
