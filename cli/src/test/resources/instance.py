"""A function for FunctionsIT, on the standard library's server. Its payload says what to do."""

import json
import os
import socketserver
import subprocess
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Handler(BaseHTTPRequestHandler):
    protocol_version = os.environ.get("PROTOCOL", "HTTP/1.1")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if body == b"crash":
            print("last words", flush=True)
            os._exit(7)
        elif body == b"hang":
            time.sleep(3600)
        elif body == b"flood":
            while True:
                print("x" * 1000)
        elif body == b"raise":
            raise ValueError("no answer")
        elif body == b"hog":
            body = b"x" * (1 << 30)
        elif body == b"vast":
            body = bytes(17 << 20)
        elif body == b"daemon":
            body = b"%d" % subprocess.Popen(["sleep", "3600"], start_new_session=True).pid
        elif body in (b"who", b'"who"'):
            model = Path("model").read_text() if Path("model").exists() else None
            facts = {"pid": os.getpid(), "model": model, "key": os.environ.get("KEY")}
            body = json.dumps(facts).encode()
        self.send_response(200)
        self.send_header("Content-Type", self.headers["Content-Type"])
        self.send_header("Content-Length", str(len(body)))
        if body == b"bye":
            self.server.socket.close()
            self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
        if body == b"bye":
            time.sleep(3600)

    def address_string(self):
        return "node"


if sys.argv[1] == "port":
    HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
elif sys.argv[1] == "socket":
    socketserver.UnixStreamServer(os.environ["EDGEWISE_SOCKET"], Handler).serve_forever()
else:
    Path(os.environ["EDGEWISE_SOCKET"]).symlink_to(sys.argv[1])
    time.sleep(3600)
