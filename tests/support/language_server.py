"""A language server that misbehaves as its first argument says. It notes its id in the second."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path


def send(message):
    body = json.dumps(message).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def messages():
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        yield json.loads(sys.stdin.buffer.read(int(header.split()[1])))


def result_of(request, habit):
    """Every name is defined at the top of `lib.py`, or where the habit says."""
    if request["method"] == "initialize":
        return {"capabilities": {"definitionProvider": True}}
    with open(sys.argv[2] + ".asked", "a") as asked:
        print(*request["params"]["position"].values(), file=asked)
    top = {"line": "top" if habit == "shapeless" else 0, "character": 0}
    path = Path(sys.argv[3] if len(sys.argv) > 3 else "lib.py").absolute()
    uri = "file://[broken/lib.py" if habit == "misspells" else path.as_uri()
    return [{"uri": uri, "range": {"start": top, "end": top}}]


if __name__ == "__main__":
    habit = sys.argv[1]
    child = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    seen = {
        path.as_posix(): path.lstat().st_ctime_ns for path in Path().rglob("*") if not path.is_dir()
    }
    with open(sys.argv[2], "a") as log:
        print(json.dumps({"ids": [os.getpid(), child.pid], "files": seen}), file=log)
    print("my last words", file=sys.stderr, flush=True)
    if habit == "litters":
        Path("cache").write_text("left behind")
        Path("other.py").write_text("changed")
    elif habit == "exits":
        sys.exit(3)
    elif habit == "hangs":
        time.sleep(600)
    elif habit == "babbles":
        print("Hello!", flush=True)
    for request in messages():
        if habit == "errs" and request.get("method") == "textDocument/definition":
            send({"id": request["id"], "error": {"code": -32603, "message": "no index"}})
        elif "id" in request:
            send({"id": request["id"], "result": result_of(request, habit)})
