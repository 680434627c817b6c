"""Decompression that refuses a damaged body, where Scrapy's passes on a part of it or raises a library's error."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.unzip import gunzipped


class StrictCompression(HttpCompressionMiddleware):
    max_size: int

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware.max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        return middleware

    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        encodings = b",".join(response.headers.getlist("Content-Encoding")).strip().lower()
        if not encodings or not response.body:  # a redirect or a 304 may name an encoding all the same
            return response
        max_size = request.meta.get("download_maxsize", self.max_size)
        if encodings in (b"gzip", b"x-gzip"):
            body, headers = gunzipped(response.body, max_size), response.headers.copy()
            del headers["Content-Encoding"]
            kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
            return kind(response.url, response.status, headers, body, response.flags, protocol=response.protocol)
        try:
            return super().process_response(request, response)
        except IgnoreRequest:
            raise NoPage("too_large", f"over {max_size} bytes when decompressed") from None
        except Exception as error:  # each codec has its own
            raise NoPage("bad_compression", str(error)) from None
