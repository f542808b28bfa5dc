"""Connecting as Chromium does: by the system's certificates and proxy, and to this machine under `.localhost`."""

import ipaddress
import socket
import ssl
import urllib.request
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def pool_for(server: str, size: int, insecure_tls: bool) -> urllib3.PoolManager:
    settings: dict[str, Any] = {"maxsize": size}
    if server.startswith("https:"):
        settings["ssl_context"] = _tls(insecure_tls)
    if proxy := _proxy_for(server):
        parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else None
        headers = urllib3.make_headers(proxy_basic_auth=login)
        return urllib3.ProxyManager(
            f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", proxy_headers=headers, **settings
        )
    pool = urllib3.PoolManager(**settings)
    if (urlsplit(server).hostname or "").endswith(".localhost"):
        pool.pool_classes_by_scheme = {"http": _LocalPool, "https": _LocalTlsPool}
    return pool


def _proxy_for(server: str) -> str | None:
    parts = urlsplit(server)
    if is_loopback(server) or urllib.request.proxy_bypass(parts.netloc):
        return None
    proxies = urllib.request.getproxies()
    return proxies.get(parts.scheme) or proxies.get("all")


def _tls(insecure: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if insecure:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    return context


class _Local(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        return HTTPConnection("localhost", self.port, timeout=self.timeout)._new_conn()


class _LocalTls(_Local, HTTPSConnection):
    pass


class _LocalPool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Local


class _LocalTlsPool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _LocalTls
