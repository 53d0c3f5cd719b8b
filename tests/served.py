"""`newsloom serve` in a process of its own, and a small client for it."""

import json
import re
import subprocess
import threading
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from urllib.parse import urlencode

from trials import running


@dataclass
class Client:
    port: int
    process: subprocess.Popen
    log: list = field(default_factory=list)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def ask(self, method, path, data=None, headers=None, **query):
        """The answer, with its `body` and, if that is JSON, its `json`."""
        body = data if isinstance(data, bytes | None) else json.dumps(data)
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request(method, target, body, {"Content-Type": "application/json"} | (headers or {}))
            answer = connection.getresponse()
            answer.body = answer.read()
        answer.json = (
            json.loads(answer.body) if answer.headers["Content-Type"] == "application/json" and answer.body else None
        )
        return answer

    def get(self, path, headers=None, **query):
        return self.ask("GET", path, None, headers, **query)


@contextmanager
def serving(proxy, *arguments):
    with running(proxy, "serve", "--port", 0, "--delay", 0, *arguments, stderr=subprocess.PIPE, text=True) as process:
        port = next(found[1] for line in process.stderr if (found := re.search(r":(\d+)/$", line)))
        client = Client(int(port), process)
        reader = threading.Thread(target=client.log.extend, args=[process.stderr])
        reader.start()
        try:
            yield client
        finally:
            process.terminate()
            reader.join(20)
        assert process.wait(20) == 0
        assert not [line for line in client.log if "Traceback" in line]
