import subprocess
import sys

PROGRAM = """
import io, sys
from annotation.analysis.files import analyse_file

report, _ = analyse_file(io.BytesIO(b"rater,source,method,value\\na,1,greedy,4\\nb,1,greedy,5\\n"))
print(report["tasks"]["similarity"]["methods"]["greedy"]["mean"], "django" in sys.modules)
"""


def test_a_file_is_analysed_with_django_never_imported():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True).split() == ["4.5", "False"]
