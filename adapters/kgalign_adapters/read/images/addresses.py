"""An HTTP transport that reaches public addresses only.

The check is made where a connection is opened, and the connection goes to the very address that was checked. So it
holds after a redirect, and for a name that resolves differently the second time.
"""

import socket
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpcore
import httpx

from kgalign_adapters.read.images.pixels import NoImage

PRIVATE = "on a private address (--allow-host allows one)"
_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(int(ip) % 2**32) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip.is_global and ip in _GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast


class _Guard(httpcore.SyncBackend):
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = {host.lower().rpartition("://")[2].partition("/")[0] for host in allowed_hosts}

    def addresses(self, host: str, port: int) -> list[str]:
        try:
            found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        except OSError as error:
            raise httpx.ConnectError(str(error)) from error
        name = f"[{host}]" if ":" in host else host
        if self._allowed.isdisjoint([host, name, f"{name}:{port}"]) and not all(map(is_public, found)):
            raise NoImage(PRIVATE)
        return found

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        *others, last = {":" in address: address for address in self.addresses(host, port)}.values()  # one a family
        for address in others:
            try:
                return super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return super().connect_tcp(last, port, timeout, local_address, socket_options)


class PublicTransport(httpx.HTTPTransport):
    """Refuses, with NoImage, any host that has a private address and is not in `allowed_hosts` (name or name:port).

    Behind the environment's proxy the host is checked in the same way, but the proxy makes the connection.
    """

    def __init__(self, allowed_hosts: Collection[str]) -> None:
        # httpx has no option for the network back end. With no other pool, a change in httpx fails closed.
        self._guard = _Guard(allowed_hosts)
        context = httpx.create_ssl_context()
        self._pool = httpcore.ConnectionPool(
            context, max_connections=None, max_keepalive_connections=32, keepalive_expiry=5, network_backend=self._guard
        )
        self._proxies = {
            scheme: httpx.HTTPTransport(verify=context, proxy=url if "://" in url else f"http://{url}")
            for scheme, url in getproxies().items()
            if scheme in ("http", "https")
        }

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = request.url
        if url.scheme not in self._proxies or proxy_bypass(url.host):
            return super().handle_request(request)
        self._guard.addresses(url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80))
        return self._proxies[url.scheme].handle_request(request)

    def close(self) -> None:
        for proxy in self._proxies.values():
            proxy.close()
        super().close()
