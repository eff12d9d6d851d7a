"""Runs a real llama-server on loopback, from the program and weights that the environment names."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx2

PROGRAM = os.environ.get("WIKITEND_TEST_LLAMA_SERVER")
WEIGHTS = os.environ.get("WIKITEND_TEST_GGUF")


@contextmanager
def llama_server(context=4096):
    """Gives the server's address and its process. It uses one thread."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} --ctx-size {context} --parallel 1 --seed 1 --jinja"
    command = [PROGRAM, "--model", WEIGHTS, "--alias", "small", "--threads", "1", *options.split()]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, **quiet) as process:
        try:
            while not _is_ready(url):
                assert process.poll() is None
                time.sleep(0.2)
            yield url, process
        finally:
            process.kill()


def _is_ready(url):
    try:
        return httpx2.get(f"{url}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False
