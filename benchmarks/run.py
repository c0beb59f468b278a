"""Run every benchmark and rewrite the tables of docs/performance.md: `python benchmarks/run.py [DATA] [TOPIC...]`.

DATA is a folder that holds corpora, such as `data/` after `observer fetch hevc33`.
"""

import json
import subprocess
import sys
from pathlib import Path

from doc_tables import markdown, rewrite

HERE = Path(__file__).parent
TOPICS = ("watching", "environments", "reports", "measures", "recordings", "events", "shape", "heatmap", "narrative")
TOPICS += ("release",)
# Each in a process of its own, so that one's imports and memory do not touch the next.
ONE = "import json, {0}; from pathlib import Path; print(json.dumps({0}.measure({1})))"

if __name__ == "__main__":
    data = f"Path({str(Path(sys.argv[1]).resolve())!r})" if len(sys.argv) > 1 else "None"
    for topic in sys.argv[2:] or TOPICS:
        printed = subprocess.check_output([sys.executable, "-c", ONE.format(topic, data)], cwd=HERE)
        table = markdown(
            [
                {key: row[key] for key in ("measure", "result", "target", "baseline")}
                for row in json.loads(printed.splitlines()[-1])
            ]
        )
        rewrite("performance.md", topic, table)
