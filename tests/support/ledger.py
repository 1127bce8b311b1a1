"""What a server has promised, to hold it to after a kill."""

from collections import Counter, defaultdict
from contextlib import contextmanager


class Ledger:
    """The values that each fact may have: the last that was acknowledged, or any sent since."""

    def __init__(self):
        self._possible = defaultdict(lambda: [None])
        self.writes = Counter()

    def known(self, fact):
        return self._possible[fact][0]

    @contextmanager
    def writing(self, fact, value):
        """The block sends the write, and ends well only if that is acknowledged."""
        self._possible[fact].append(value)
        yield
        self._possible[fact] = [value]
        self.writes["acknowledged"] += 1

    def settle(self, found):
        """Check all that a server now has, and take that as acknowledged."""
        wrong = {
            fact: {"found": found.get(fact), "possible": self._possible[fact]}
            for fact in {*found, *self._possible}
            if found.get(fact) not in self._possible[fact]
        }
        assert not wrong, wrong
        for fact, (known, *sent) in self._possible.items():
            if sent:
                fate = "undone" if found.get(fact) == known else "done"
                self.writes[f"cut and {fate}: {fact[0]}"] += 1
        self.assume(found)

    def assume(self, found):
        self._possible.clear()
        self._possible.update({fact: [value] for fact, value in found.items()})
