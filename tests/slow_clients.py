"""Connections to a test's own server that stop halfway, as a phone's does when it loses its signal."""

import socket


def stalled_upload(port, path):
    connection = socket.create_connection(("127.0.0.1", port))
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: 100"
    connection.sendall(f'{head}\r\n\r\n{{"answers": '.encode())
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
