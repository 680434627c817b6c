"""`python -m webharvest.demo` serves the sample shop, on which the manual's examples run."""

import sys
import time
from contextlib import suppress
from typing import Annotated

import typer

from webharvest.demo import Shop, serve


def main(
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; 0 for a free one.")] = 8000,
    sale: Annotated[bool, typer.Option("--sale", help="Two prices have fallen, and one product is new.")] = False,
) -> None:
    """Serve the sample shop until Ctrl-C."""
    try:
        with suppress(KeyboardInterrupt), serve(shop(sale), port) as url:
            print(f"The sample shop is at {url}", flush=True)
            while True:
                time.sleep(60)
    except OSError as error:
        sys.exit(f"Error: port {port} cannot be used: {error.strerror}. Choose another with --port.")


def shop(sale: bool) -> Shop:
    return Shop(products=25 if sale else 24, variants=True, sale=sale)


if __name__ == "__main__":
    typer.run(main)
