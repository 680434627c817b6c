"""Writes the sign that each currency has in English and at home, by CLDR. Run it after a new release of Babel.

Loading those few hundred locales would cost every crawl a second.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

from babel import Locale, localedata
from babel.numbers import get_territory_currencies

TARGET = Path(__file__).parent.parent / "webharvest/values/currency_signs.json"
SHARED_ABROAD = "$¥"


def signs() -> dict[str, list[str]]:
    meanings = defaultdict(set)
    abroad = Locale("en").currency_symbols
    for locale in map(Locale.parse, localedata.locale_identifiers()):
        for code in get_territory_currencies(locale.territory) if locale.territory else ():
            for sign in (locale.currency_symbols.get(code, code), abroad.get(code, code)):
                meanings[" ".join(re.sub("[\u200b-\u200f]", "", sign).split()).rstrip(".")].add(code)
    # A bare £ is sterling, though Gibraltar's pound has that sign too.
    meanings.update({sign: {code} for code, sign in abroad.items() if len(sign) == 1 and sign not in SHARED_ABROAD})
    del meanings["¤"]  # no currency at all
    # Letters alone may be a word or a unit, as K and Le are. Those count only on a page of their own country.
    return {
        sign: sorted(codes)
        for sign, codes in meanings.items()
        if re.search(r"[^\w\s.\u0300-\u1fff]|[฿៛৳֏؋]", sign) or "." in sign
    }


if __name__ == "__main__":
    lines = (f"{json.dumps(sign, ensure_ascii=False)}: {json.dumps(codes)}" for sign, codes in sorted(signs().items()))
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
