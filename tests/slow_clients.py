"""Connections to a test's own server that stop halfway, as a phone's does when it loses its signal."""

import socket


def stalled_upload(port, path, stated=100, sent=0, authorization=""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=120)
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    head += f"Authorization: {authorization}\r\n" * bool(authorization) + f"Content-Length: {stated}"
    connection.sendall(f'{head}\r\n\r\n{{"answers": '.encode() + b" " * sent)
    return connection


def paused_download(port, path, authorization):
    """It has read the status line, and reads no more."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)
    connection.settimeout(120)
    connection.connect(("127.0.0.1", port))
    connection.sendall(
        f"GET {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: {authorization}\r\n\r\n".encode()
    )
    assert connection.recv(12).endswith(b" 200")
    return connection
