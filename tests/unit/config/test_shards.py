from FeatureCrawl.config import Options
from FeatureCrawl.config.selection import Selection
from hypothesis import given
from hypothesis import strategies as st

names = st.text("abc :/", min_size=1)


@given(st.dictionaries(names, st.integers(1, 60)), st.sets(names), st.integers(1, 5))
def test_each_piece_has_one_shard_and_the_timed_ones_are_even(durations, new, total):
    shards = [Selection(Options(shard=(number + 1, total)), None, durations) for number in range(total)]
    assert all(sum(shard.in_shard(work) for shard in shards) == 1 for work in {*durations, *new})
    loads = [sum(seconds for work, seconds in durations.items() if shard.in_shard(work)) for shard in shards]
    assert max(loads) - min(loads) <= max(durations.values(), default=0)
