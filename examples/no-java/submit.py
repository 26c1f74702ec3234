"""Runs a command on Edgewise with Python's standard library alone.

    EDGEWISE_URL=http://127.0.0.1:7700 EDGEWISE_TOKEN=... python3 submit.py echo hello
"""

import json
import os
import sys
import urllib.request
import uuid


def call(path, body=None):
    request = urllib.request.Request(
        os.environ["EDGEWISE_URL"] + "/v1/jobs" + path,
        data=body and json.dumps(body).encode(),
        headers={
            "Authorization": "Bearer " + os.environ["EDGEWISE_TOKEN"],
            "Content-Type": "application/json",
        },
    )
    with urllib.request.urlopen(request) as answer:
        return answer.read()


# With an id of our own, sending the job again would be safe.
job = json.loads(call("", {"id": str(uuid.uuid4()), "command": sys.argv[1:]}))
while job["state"] in ("queued", "running", "paused"):
    job = json.loads(call(f"/{job['id']}?wait=30s"))
sys.stdout.buffer.write(call(f"/{job['id']}/logs"))
sys.exit(job.get("exitCode", 1))
