"""Decompression that refuses a damaged body, where Scrapy's passes on a part of it or raises a library's error."""

from scrapy.downloadermiddlewares.httpcompression import HttpCompressionMiddleware
from scrapy.utils._compression import _DecompressionMaxSizeExceeded

from webharvest.crawling.fetching.failures import NoPage
from webharvest.crawling.fetching.unzip import gunzipped


class StrictCompression(HttpCompressionMiddleware):
    @staticmethod
    def _decode(body: bytes, encoding: bytes, max_size: int) -> bytes:
        if not body:  # a redirect or a 304 may name an encoding all the same
            return body
        if encoding in (b"gzip", b"x-gzip"):
            return gunzipped(body, max_size)
        try:
            return HttpCompressionMiddleware._decode(body, encoding, max_size)
        except _DecompressionMaxSizeExceeded:
            raise NoPage("too_large", f"over {max_size} bytes when decompressed") from None
        except Exception as error:  # each codec has its own
            raise NoPage("bad_compression", str(error)) from None
