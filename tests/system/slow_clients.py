"""Clients that hold a connection and do little with it."""

import socket
import ssl
from urllib.parse import urlsplit


def connect(address, certificate=None):
    url, client = urlsplit(address), socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
    client.settimeout(60)
    client.connect(("127.0.0.1", url.port))
    if certificate:
        return ssl.create_default_context(cafile=certificate).wrap_socket(client, server_hostname=url.hostname)
    return client


def head(address, request, headers=None):
    lines = {"Host": urlsplit(address).netloc} | (headers or {})
    return "\r\n".join([f"{request} HTTP/1.1", *(f"{name}: {value}" for name, value in lines.items()), "", ""]).encode()


def with_few_files(command, count=256):
    """Both the soft and the hard limit, so that the server cannot raise it."""
    return ["sh", "-c", f'ulimit -n {count} && exec "$@"', "sh", *command]
