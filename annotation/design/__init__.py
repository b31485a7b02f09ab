"""From a draft to its texts and lists, without writing anything: successes -> layout -> plan -> builder."""
