"""A script that imports a program once, and runs it in a fork for each request.

It takes `MODULE DESCRIPTOR`, where the latter is the socket that `support.forking` writes to.
"""

import atexit
import gc
import importlib
import json
import os
import runpy
import site
import socket
import sys
import threading

LONGEST_REQUEST = 2**17
IMPORTED_LATER = ("imageio_ffmpeg", "jwt", "rich.console", "rich.progress", "rich.table")


def import_all(module):
    if module != "soundpost":
        importlib.import_module(module)
        del sys.modules[module]  # it is to run as __main__
        return
    for name in ("soundpost.cli.root", *IMPORTED_LATER):
        importlib.import_module(name)
    from soundpost.host import contract, discovery
    from soundpost.web.routes import routes_of

    for plugin in discovery.discover().values():
        if plugin.built_in:
            contract.hooks_of(loaded := plugin.load())  # these two remember their answers
            routes_of(loaded, plugin.name)
    sys.modules["soundpost_plugins.auth.passwords"].COST = (16, 8, 1)  # as in `support.workers`


def serve(channel):
    """Return in each new process, once that is set up. The server itself exits."""
    channel.send(b"ready")
    while True:
        message, streams, _, _ = socket.recv_fds(channel, LONGEST_REQUEST, 3)
        if not message:
            os._exit(0)
        if (between := os.fork()) == 0:
            if os.fork():
                os._exit(0)  # which leaves its child to the process that asked
            become(json.loads(message), streams)
            channel.send(b"%d" % os.getpid())
            return channel.close()
        for stream in streams:
            os.close(stream)
        os.waitpid(between, 0)
        channel.send(b"0")


def become(request, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    if request["session"]:
        os.setsid()
    elif request["group"] >= 0:
        os.setpgid(0, request["group"])
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["environment"])
    sys.path[:0] = request["path"]
    sys.orig_argv, sys.argv[1:] = request["command"], request["arguments"]
    if any(os.path.exists(f"{folder}/sitecustomize.py") for folder in request["path"]):
        sys.modules.pop("sitecustomize", None)
        site.execsitecustomize()


def run(module):
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as ending:
        if not isinstance(ending.code, int):
            raise
        return ending.code
    return 0


def end(status):
    """Do what Python does at an exit, but for freeing each object, which would copy every page."""
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    module, descriptor = sys.argv[1:]
    gc.disable()
    import_all(module)
    gc.freeze()
    gc.enable()
    serve(socket.socket(fileno=int(descriptor)))
    end(run(module))
