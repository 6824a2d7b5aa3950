"""Web servers on the loopback interface, with certificates of their own."""

import contextlib
import http.server
import shutil
import ssl
import subprocess
import threading

import pytest
from tool import words


@contextlib.contextmanager
def serving(certificate=None):
    """Serves this folder on the loopback interface. Gives its URL, and the paths asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{certificate}.pem", f"{certificate}.key")
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    try:
        yield f"http{'s' if certificate else ''}://localhost:{server.server_port}", asked
    finally:
        server.shutdown()
        server.server_close()


def playlist(segment):
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:0.4,\n{segment}\n#EXT-X-ENDLIST\n"


def certify(name, host):
    if not shutil.which("openssl"):
        pytest.skip("there is no openssl")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = f"-subj /CN={host} -addext subjectAltName=DNS:{host}"
    files = f"-keyout {name}.key -out {name}.pem"
    subprocess.run(words(command, names, files), check=True, capture_output=True)
