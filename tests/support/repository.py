"""Real git repositories in temporary folders."""

import subprocess
from pathlib import Path

from .data import URL, write
from .platforms import require_git


def git(folder, *arguments):
    require_git()
    command = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-C",
        folder,
        *arguments,
    ]
    return subprocess.run(command, check=True, capture_output=True).stdout.decode()


def make_clone(folder, files, url=URL):
    """A repository with `files` as its one commit. Return the commit's hash."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q", "--template=")
    if url:
        git(folder, "remote", "add", "origin", url)
    return commit(folder, files)


def stage(folder, files):
    """A content of None deletes the file."""
    for path, content in files.items():
        if content is None:
            Path(folder, path).unlink()
        else:
            write(Path(folder, path), content)
    git(folder, "add", "-A")


def commit(folder, files):
    stage(folder, files)
    git(folder, "commit", "-q", "--allow-empty", "-m", "Change files")
    return git(folder, "rev-parse", "HEAD").strip()


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def serve_as(folder, url, monkeypatch):
    """Have git fetch `url` from a local repository."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{Path(folder).resolve().as_uri()}.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", url)


def import_history(folder, commits):
    """A repository whose branch `main` has a commit for each dict of changed files."""
    script = []
    for files in commits:
        script.append("commit refs/heads/main\n")
        script.append("committer test <test@example.invalid> 0 +0000\ndata 1\nx\n")
        for path, text in files.items():
            if text is None:
                script.append(f"D {path}\n")
            else:
                script.append(f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n")
    git(Path(folder).parent, "init", "-q", Path(folder).name)
    command = ["git", "-C", folder, "fast-import", "--quiet"]
    subprocess.run(command, input="".join(script).encode(), check=True)
