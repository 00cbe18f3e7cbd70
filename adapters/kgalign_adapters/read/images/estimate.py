"""What downloading will cost, told before it starts."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from kgalign_adapters.messages import excerpt
from kgalign_adapters.read.images import cache
from kgalign_adapters.read.images.hosts import TURNS, WIKIMEDIA, WIKIMEDIA_TURNS
from kgalign_adapters.read.images.reader import THREADS, WEB_LINK
from kgalign_adapters.read.images.thumbnails import identity_of
from kgalign_adapters.read.web import contact

_SECONDS_EACH = 0.5
"""A slow download. The sentence names it, so that a user can judge the estimate."""


def download_estimate(links: Sequence[str]) -> list[str]:
    """Sentences on the links that are not in the cache, if there are any."""
    urls = {identity_of(link) for link in links if WEB_LINK.match(link)}
    hosts = Counter(re.split("[/?#]", url)[2].rpartition("@")[2] for url in urls if not cache.holds(url))
    if not hosts:
        return []
    at_wikimedia = sum(count for host, count in hosts.items() if WIKIMEDIA.fullmatch(host))
    busiest, most = max(hosts.items(), key=lambda item: item[::-1])
    rounds = max(hosts.total() / THREADS, most / TURNS, at_wikimedia / WIKIMEDIA_TURNS)
    where = excerpt(busiest) + (f" and {len(hosts) - 1:,} more" if len(hosts) > 1 else "")
    sentences = [
        f"{hosts.total():,} of {len(urls):,} images are still to be downloaded, from {where}: "
        f"up to {math.ceil(rounds * _SECONDS_EACH / 60):,} min at {_SECONDS_EACH} s each."
    ]
    if at_wikimedia and not contact():
        sentences.append(
            "Wikimedia may refuse downloads that give no contact. Set KGALIGN_CONTACT to your e-mail address."
        )
    return sentences
