"""Strict gzip. Scrapy's own returns the first part of a damaged stream as if it were the whole."""

import zlib

from webharvest.crawling.fetching.failures import NoPage


def gunzipped(data: bytes, max_size: int) -> bytes:
    """Raises NoPage if the stream is damaged or holds more than `max_size` bytes (0 for no limit)."""
    body = bytearray()
    while True:
        member = zlib.decompressobj(wbits=31)
        try:
            body += member.decompress(data, max_size and max_size + 1 - len(body))
        except zlib.error as error:
            raise NoPage("bad_compression", str(error)) from None
        if 0 < max_size < len(body):
            raise NoPage("too_large", f"over {max_size} bytes when decompressed")
        if not member.eof:
            raise NoPage("truncated")
        data = member.unused_data
        if not data.startswith(b"\x1f\x8b"):
            return bytes(body)
