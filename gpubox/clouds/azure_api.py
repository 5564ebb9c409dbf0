"""HTTP for Azure's management API and its price list: paged, and with short patience."""

import os
import time
from collections.abc import Iterator
from typing import Any

import httpx

from gpubox.clouds.facts import Unknown

LOGIN_REMEDY = "Run 'az login', and 'az account set --subscription NAME' if you have several."
_TIMEOUT = httpx.Timeout(20, connect=5)
_THROTTLED_SECONDS = 2
_MAX_PAGES = 50


class Missing(Unknown):
    """The answer was 404."""


def request(method: str, url: str, timeout: httpx.Timeout = _TIMEOUT, **options: Any) -> Any:
    try:
        response = httpx.request(method, url, timeout=timeout, **options)
        if response.status_code in (429, 503):
            time.sleep(_THROTTLED_SECONDS)
            response = httpx.request(method, url, timeout=timeout, **options)
        if response.is_error:
            kind = Missing if response.status_code == 404 else Unknown
            raise kind(f"{response.url.host} answered {response.status_code}: {response.text[:300]}")
        return response.json() if response.content else {}
    except (httpx.HTTPError, ValueError) as error:
        raise Unknown(f"{httpx.URL(url).host} gave no answer ({type(error).__name__})") from None


def paged(url: str, items: str, link: str, params: dict[str, str], **options: Any) -> Iterator[Any]:
    page = request("GET", url, params=params, **options)
    for _ in range(_MAX_PAGES):
        yield from page.get(items) or []
        if not page.get(link):
            return
        page = request("GET", page[link], **options)
    raise Unknown(f"the reply has more than {_MAX_PAGES} pages")


class Arm:
    """Azure Resource Manager, within one subscription."""

    def __init__(self, subscription: str, token: str) -> None:
        self.subscription = subscription
        self._base = f"{os.environ.get('GPUBOX_ARM_URL', 'https://management.azure.com')}/subscriptions/{subscription}"
        self._headers = {"Authorization": f"Bearer {token}"}

    def call(self, method: str, path: str, version: str, **params: str) -> Any:
        return request(method, self._base + path, params={"api-version": version, **params}, headers=self._headers)

    def list(self, path: str, version: str, **params: str) -> list[Any]:
        query = {"api-version": version, **params}
        return list(paged(self._base + path, "value", "nextLink", query, headers=self._headers))
