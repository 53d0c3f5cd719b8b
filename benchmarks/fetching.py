"""The fetch layer alone: processor time for each request, and memory when one client talks to many hosts.

python benchmarks/fetching.py [--hosts N] [--requests N]

The server is another process on loopback, and every host's name leads to it. Needs the openssl program.
"""

import argparse
import asyncio
import gzip
import multiprocessing
import os
import resource
import socket
import ssl
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from newsroom import story, story_markup, story_page

PARALLEL = 50
DOMAIN = "bench.example"
# As on a large news site: rules for everyone, and groups for other crawlers.
ROBOTS = "".join(
    f"User-agent: {agent}\n" + "".join(f"Disallow: /{agent}/folder-{number}/*?print\n" for number in range(30))
    for agent in ("*", "first", "second", "third")
)
PAGE = story_page(story(0), after="".join(story_markup(story(number)) for number in range(1, 70)))


def answer(body):
    packed = gzip.compress(body.encode())
    headers = ["Content-Type: text/html", "Content-Encoding: gzip", f"Content-Length: {len(packed)}"]
    headers += ["Set-Cookie: visit=1; Path=/", *(f"X-Header-{number}: {'x' * 30}" for number in range(15))]
    return "\r\n".join(["HTTP/1.1 200 OK", *headers, "", ""]).encode() + packed


def serve(listener, folder):
    robots, page = answer(ROBOTS), answer(PAGE)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")

    class Site(asyncio.Protocol):
        def connection_made(self, transport):
            self.transport = transport

        def data_received(self, request):
            self.transport.write(robots if request.startswith(b"GET /robots.txt") else page)

    async def run():
        server = await asyncio.get_running_loop().create_server(Site, sock=listener, ssl=context, backlog=1000)
        await server.serve_forever()

    asyncio.run(run())


async def measure(client_name, port, hosts, requests):
    """Gives the milliseconds for each page, with its share of robots.txt and handshakes, and the megabytes gained."""
    import aiohttp

    from newsloom.fetch.client import Client
    from newsloom.fetch.hosts import Hosts
    from newsloom.fetch.transport import Transport

    names = [f"host{number}.{DOMAIN}" for number in range(hosts)]
    urls = (f"https://{names[number % hosts]}:{port}/news/{number}.html" for number in range(requests))
    transport = Transport()
    for name in names:
        transport.guard.trust(name)
    client = Client(transport, 0, Hosts())
    session = aiohttp.ClientSession()

    async def work():
        for url in urls:
            if client_name == "newsloom":
                body = (await client.get(url)).body
            else:
                async with session.get(url) as response:
                    body = await response.read()
            assert body.endswith(b"</html>")

    memory, started = peak_megabytes(), time.process_time()
    await asyncio.gather(*(work() for _ in range(PARALLEL)))
    result = 1000 * (time.process_time() - started) / requests, round(peak_megabytes() - memory)
    await transport.close()
    await session.close()
    return result


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


def run_client(*arguments):
    socket.getaddrinfo = lambda _, port, *__, **___: [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port))]
    return asyncio.run(measure(*arguments))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hosts", type=int, default=2000)
    parser.add_argument("--requests", type=int, default=4000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        folder = Path(name)
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key", "-out", "cert"]
        make_certificate = ["openssl", "req", "-x509", "-subj", f"/CN=*.{DOMAIN}", *key]
        subprocess.run(make_certificate, cwd=folder, check=True, capture_output=True)
        os.environ |= {"SSL_CERT_FILE": str(folder / "cert"), "no_proxy": "*"}
        server = multiprocessing.Process(target=serve, args=(listener, folder), daemon=True)
        server.start()
        rows = []
        for hosts in (1, options.hosts):
            for client_name in ("newsloom", "aiohttp"):
                with multiprocessing.Pool(1) as pool:
                    arguments = (client_name, listener.getsockname()[1], hosts, options.requests)
                    rows.append([client_name, hosts, *pool.apply(run_client, arguments)])
        server.kill()
    title = f"{options.requests} pages of {len(PAGE) // 1000} kB over TLS"
    print_table(title, ["client", "hosts", "ms a page", "MB gained"], rows)


if __name__ == "__main__":
    main()
