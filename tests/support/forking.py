"""Commands and tag readers start as forks of a process that has done their imports.

Each is still a child of the test, with its own pid, streams, environment and exit status. Whatever
a fork could not do as a new Python would starts in the usual way, as does all in a test that is
marked `unforked`, and all on another system than Linux.
"""

import ctypes
import inspect
import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

MODULES = ("soundpost", "soundpost_plugins.tags.worker")
SCRIPT = str(Path(sys.executable).with_name("soundpost"))
READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ")  # how the names of such variables begin
PR_SET_CHILD_SUBREAPER = 36

_execute_child = subprocess.Popen._execute_child
_signature = inspect.signature(_execute_child)


class ForkServer:
    def __init__(self, module, environment):
        self.channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        script = Path(__file__).with_name("fork_server.py")
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", script, module, str(theirs.fileno())],
                env=environment,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                process_group=0,
            )
        assert self.channel.recv(16), self.process.communicate()[1].decode()

    def fork(self, request, streams):
        """Return the new process's pid."""
        with _adopting_orphans():
            socket.send_fds(self.channel, [json.dumps(request).encode()], streams)
            # The process sends its pid once it is set up, and the server 0 once it is ours.
            return int(self.channel.recv(16)) + int(self.channel.recv(16))

    def close(self):
        self.channel.close()
        self.process.communicate()


@contextmanager
def _adopting_orphans():
    prctl = ctypes.CDLL(None).prctl
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _program(command):
    """The module that a command runs, its arguments, and whether it imports from its folder."""
    match command:
        case [program, *arguments] if program == SCRIPT:
            return "soundpost", arguments, False
        case [sys.executable, "-P", "-m", module, *arguments]:
            return module, arguments, False
        case [sys.executable, "-m", module, *arguments]:
            return module, arguments, True
    return None, [], False


class Forker:
    def __init__(self):
        self.servers, self._lock = {}, threading.Lock()

    def start(self, process, given):
        """Do the work of `Popen._execute_child`, or return False."""
        if not isinstance(given["args"], list | tuple):
            return False
        command = list(map(os.fsdecode, given["args"]))
        module, arguments, imports_from_folder = _program(command)
        if module not in MODULES or given["preexec_fn"] or given["pass_fds"] or given["uid"]:
            return False
        variables = os.environ if given["env"] is None else given["env"]
        environment = {name: os.fsdecode(value) for name, value in variables.items()}
        path = list(filter(None, environment.get("PYTHONPATH", "").split(os.pathsep)))
        ends = given["p2cread"], given["c2pwrite"], given["errwrite"]
        streams = [number if end == -1 else end for number, end in enumerate(ends)]
        has_other_release = any(Path(each, "soundpost").exists() for each in path)
        if has_other_release or any(map(os.isatty, streams[:2])):
            return False
        folder = os.path.abspath(given["cwd"] or ".")
        request = {
            "command": [sys.executable, *command] if command[0] == SCRIPT else command,
            "arguments": arguments,
            "environment": environment,
            "folder": folder,
            "path": [folder, *path] if imports_from_folder else path,
            "session": given["start_new_session"],
            "group": given["process_group"],
        }
        with self._lock:
            process.pid = self._server(module, environment).fork(request, streams)
        process._child_created = True
        pipes = "p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite"
        process._close_pipe_fds(*map(given.get, pipes))
        return True

    def _server(self, module, environment):
        fixed = {k: v for k, v in environment.items() if k.startswith(READ_AT_START)}
        fixed.pop("PYTHONPATH", None)
        if (key := (module, *sorted(fixed.items()))) not in self.servers:
            self.servers[key] = ForkServer(module, fixed)
        return self.servers[key]


_forker = Forker()


def children():
    """The ids of the processes that this one has started, but for the fork servers."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int((folder / "stat").read_text().rpartition(")")[2].split()[1]) == os.getpid():
                found.add(int(folder.name))
    return found - {server.process.pid for server in list(_forker.servers.values())}


@pytest.fixture(scope="session", autouse=True)
def _fork_servers():
    # A shell makes its background jobs ignore Ctrl-C, and the commands would inherit that.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    for server in _forker.servers.values():
        server.close()


@pytest.fixture(autouse=True)
def _forked(request):
    def execute_child(process, *arguments):
        if not _forker.start(process, _signature.bind(process, *arguments).arguments):
            _execute_child(process, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux" and not request.node.get_closest_marker("unforked"):
            patch.setattr(subprocess.Popen, "_execute_child", execute_child)
        yield
