"""Says which sources speak of which topics, and what follows from that for a group of sources."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from wikitend.core.claim import Statement

MOST_TOPICS_PAIRED = 40
TELLING_WORDS = 16  # Of each source.
DWELLS = 1.5  # The weight of three claims.


@dataclass(frozen=True)
class SourceBrief:
    path: str
    title: str
    byline: str  # Such as "Holt 2009".
    published: str
    ingested: str
    summary: str  # Only one that a model wrote. An opening sentence seldom sums a source up.
    words: Mapping[str, int]  # The stems in its title and claims, counted.


@dataclass(frozen=True)
class TopicBrief:
    path: str
    title: str
    claims: Mapping[str, Sequence[Statement]]  # By source, all that still stand.
    main_sources: frozenset[str]  # Those whose main subject it is.
    definition: Statement | None
    mentions: int  # How many sources link to it, with a claim on it or without.

    def weight_in(self, source: str) -> float:
        """Says how much a source dwells on the topic. A passing remark counts for one."""
        return 1 + math.log(len(self.claims[source])) / 2 + (source in self.main_sources)


class Coverage:
    """A group of sources, such as a theme or the whole wiki, with the topics that they speak of."""

    def __init__(self, sources: Iterable[SourceBrief], topics: Mapping[str, TopicBrief]) -> None:
        self.sources = {source.path: source for source in sorted(sources, key=lambda s: s.path)}
        self.topics = topics
        self.topics_of: dict[str, dict[str, float]] = {path: {} for path in self.sources}
        self.sources_of: dict[str, list[str]] = defaultdict(list)
        for topic in topics.values():
            for source in sorted(topic.claims.keys() & self.sources.keys()):
                self.topics_of[source][topic.path] = topic.weight_in(source)
                self.sources_of[topic.path].append(source)

    def part(self, sources: Iterable[str]) -> "Coverage":
        wanted = [self.sources[path] for path in sources]
        touched = sorted({topic for source in wanted for topic in self.topics_of[source.path]})
        return Coverage(wanted, {path: self.topics[path] for path in touched})

    @cached_property
    def importance(self) -> dict[str, float]:
        """Scores each topic by how much these sources say of it, and how little others do."""
        return {
            path: sum(map(self.topics[path].weight_in, sources))
            * math.sqrt(self.share(path))
            * min(len(sources), 3)
            for path, sources in self.sources_of.items()
        }

    def share(self, topic: str) -> float:
        """Returns how much of all that the wiki says of a topic comes from these sources."""
        weight, everyone = self.topics[topic].weight_in, self.topics[topic].claims
        return sum(map(weight, self.sources_of[topic])) / sum(map(weight, everyone))

    def telling_topics(self) -> Iterator[str]:
        """Yields the topics that best tell these sources from others. Each adds to the earlier."""
        left = {path: self.share(path) for path in self.ranked_topics[:MOST_TOPICS_PAIRED]}
        untold = dict.fromkeys(self.sources, 1.0)

        def gain(topic: str) -> float:
            weights = (self.topics_of[s][topic] * untold[s] for s in self.sources_of[topic])
            return left[topic] * sum(map(math.sqrt, weights))

        while left:
            yield (best := max(left, key=gain))
            del left[best]
            untold |= {source: untold[source] / 3 for source in self.sources_of[best]}

    @cached_property
    def ranked_topics(self) -> list[str]:
        return sorted(self.importance, key=lambda path: (-self.importance[path], path))

    def links(self) -> dict[str, dict[str, float]]:
        """Weighs each source's links to its topics, and to the words that mark it out.

        The words place a source that shares few topics. What many sources share counts for less.
        """
        total = len(self.sources)
        holders = Counter(word for source in self.sources.values() for word in source.words)
        links = {}
        for path, source in self.sources.items():
            telling = {
                word: (1 + math.log(count)) * math.log(total / holders[word])
                for word, count in source.words.items()
                if 1 < holders[word] < total and count > 1
            }
            best = sorted(telling, key=lambda word: (-telling[word], word))[:TELLING_WORDS]
            links[path] = {word: telling[word] / 4 for word in best} | {
                topic: weight * math.log(1 + total / len(self.sources_of[topic]))
                for topic, weight in self.topics_of[path].items()
            }
        return links

    def best_sources(self, topic: str, count: int) -> list[str]:
        """Returns the sources that dwell most on a topic."""
        weight = self.topics[topic].weight_in
        ranked = sorted(self.sources_of[topic], key=lambda source: -weight(source))
        return ranked[:1] + [source for source in ranked[1:count] if weight(source) >= DWELLS]

    def best_topics(self, sources: Iterable[str], count: int) -> list[str]:
        """Returns the topics that these sources dwell on and that matter to the group."""
        scores: dict[str, float] = defaultdict(float)
        for source in sources:
            for topic, weight in self.topics_of[source].items():
                scores[topic] += weight * math.sqrt(self.importance[topic])
        return sorted(scores, key=lambda path: (-scores[path], path))[:count]

    def reading_order(self, count: int) -> list[tuple[str, list[str]]]:
        """Picks the sources that together cover most, each with the topics that it adds."""
        left = {t: score for t, score in self.importance.items() if len(self.sources_of[t]) > 1}
        unread = dict(self.topics_of)
        chosen: list[tuple[str, list[str]]] = []

        def gains(source: str) -> dict[str, float]:
            return {t: left[t] * weight for t, weight in unread[source].items() if t in left}

        while unread and len(chosen) < count:
            best = max(unread, key=lambda source: sum(gains(source).values()))
            if not (added := gains(best)):
                break
            chosen.append((best, sorted(added, key=lambda topic: (-added[topic], topic))))
            for topic in added:  # A passing remark leaves a topic still to be read about.
                if unread[best][topic] >= DWELLS:
                    del left[topic]
                else:
                    left[topic] /= 2
            del unread[best]
        return chosen

    def ties(self, topics: Sequence[str]) -> dict[tuple[str, str], float]:
        """Scores each pair of these topics by the claims and the sources that they share."""
        shared: Counter[tuple[str, str]] = Counter()
        holders: dict[str, list[str]] = defaultdict(list)
        for path in topics[:MOST_TOPICS_PAIRED]:
            for source in self.sources_of[path]:
                for key in (source, *(said.address for said in self.topics[path].claims[source])):
                    holders[key].append(path)
        for paths in holders.values():
            shared.update(combinations(paths, 2))
        return {
            (one, other): count / math.sqrt(len(self.sources_of[one]) * len(self.sources_of[other]))
            for (one, other), count in sorted(shared.items())
        }
