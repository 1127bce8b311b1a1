import asyncio
import threading
from functools import partial

import peewee
import pytest

from soundpost import Invalid, PathField, Table, Unavailable, raw_rows, raw_rows_in, sql_rows
from soundpost.database import database_at
from soundpost.testing import until


class Tally(Table):
    value = peewee.IntegerField(default=0)
    path = PathField(null=True)


class Counting:
    api_version = 1
    tables = (Tally,)


def count():
    return Tally.select().count()


def listener(heard):
    async def hear():
        heard.append("heard")

    return hear


@pytest.fixture
async def store(open_kernel):
    return (await open_kernel(counting=Counting)).store


async def test_a_write_that_fails_leaves_nothing_and_announces_nothing(store):
    def twice():
        Tally.create(id=1)
        Tally.create(id=1)

    heard = []
    store.watch("tally", listener(heard))
    with pytest.raises(peewee.IntegrityError):
        await store.write(twice, announce="tally")
    assert (await store.read(count), heard) == (0, [])


async def test_racing_updates_from_two_kernels_lose_nothing(store, open_kernel):
    def add_one():
        Tally.update(value=Tally.get().value + 1).execute()

    other = (await open_kernel(counting=Counting)).store
    await store.write(Tally.create)
    await asyncio.gather(*(each.write(add_one) for each in [store, other] * 50))
    assert await store.read(lambda: Tally.get().value) == 100


async def test_reads_that_share_a_batch_keep_their_own_answers_failures_and_cancels(store):
    ran = []

    def read(number):
        ran.append(number)
        return 60 // (number % 20)

    reads = [asyncio.ensure_future(store.read(lambda n=n: read(n))) for n in range(40)]
    await asyncio.sleep(0)
    reads[35].cancel()
    outcomes = await asyncio.gather(*reads, return_exceptions=True)
    failed = {n: type(each) for n, each in enumerate(outcomes) if not isinstance(each, int)}
    assert failed == {0: ZeroDivisionError, 20: ZeroDivisionError, 35: asyncio.CancelledError}
    assert all(outcomes[n] == 60 // (n % 20) for n in range(40) if n not in failed)
    assert ran == [n for n in range(40) if n != 35]


async def test_kernels_with_their_own_folders_share_nothing(store, open_kernel):
    other = (await open_kernel("elsewhere", counting=Counting)).store
    await store.write(Tally.create)
    assert (await store.read(count), await other.read(count)) == (1, 0)


async def test_a_slow_read_keeps_its_snapshot_and_holds_nobody_up(store):
    begun, go_on = threading.Event(), threading.Event()

    def count_twice():
        before = count()
        begun.set()
        go_on.wait(30)
        return before, count(), go_on.is_set()

    reading = asyncio.create_task(store.read(count_twice, slow=True))
    await until(begun.is_set)
    await store.write(Tally.create)
    assert await store.read(count) == 1
    go_on.set()
    assert await reading == (0, 0, True)


async def test_a_cancelled_write_is_still_announced(store):
    begun, go_on, heard = threading.Event(), threading.Event(), []
    store.watch("tally", listener(heard))
    writing = asyncio.create_task(
        store.write(lambda: (begun.set(), go_on.wait(30), Tally.create()), announce="tally")
    )
    await until(begun.is_set)
    writing.cancel()
    await asyncio.wait([writing])
    go_on.set()
    await until(lambda: heard)
    assert await store.read(count) == 1


async def test_a_watcher_that_raises_fails_neither_the_write_nor_other_watchers(store, caplog):
    async def crash():
        raise RuntimeError("a broken watcher")

    heard = []
    store.watch("tally", crash)
    store.watch("tally", listener(heard))
    await store.write(Tally.create, announce="tally")
    assert heard
    assert "a broken watcher" in caplog.text


async def test_a_watcher_that_finds_the_database_away_is_told_again(store, caplog):
    outages, heard = [Unavailable("It is away")] * 2, []

    async def reload():
        if outages:
            raise outages.pop()
        heard.append(await store.read(count))

    store.watch("tally", reload)
    await store.write(Tally.create, announce="tally")
    assert await until(lambda: heard) == [1]
    assert "Traceback" not in caplog.text


async def test_taking_the_next_of_no_rows_raises_rather_than_hangs(store):
    with pytest.raises(RuntimeError, match="StopIteration"):
        await asyncio.wait_for(store.read(lambda: next(iter(Tally.select()))), 10)


async def test_a_query_on_the_event_loop_says_where_it_belongs(store):
    with pytest.raises(AttributeError, match=r"inside store\.read"):
        count()


async def test_bulk_helpers_take_more_rows_than_one_statement_holds(store):
    ids = range(1, 1235)
    await store.write(lambda: Tally.insert_rows(["id", "value"], ((n, 0) for n in ids)))
    await store.write(lambda: Tally.update_rows(["value"], ((-n, n) for n in ids)))
    query = Tally.select(Tally.id, Tally.value)
    assert await store.read(lambda: raw_rows_in(query, Tally.id, ids)) == [(n, -n) for n in ids]


async def test_a_path_keeps_bytes_that_are_not_utf8(store):
    await store.write(lambda: Tally.create(path="caf\udce9.mp3"))
    assert await store.read(lambda: Tally.get().path) == "caf\udce9.mp3"
    assert await store.read(lambda: raw_rows(Tally.select(Tally.path))) == [(b"caf\xe9.mp3",)]


@pytest.mark.sqlite
async def test_a_new_database_is_for_its_owner_alone(open_kernel):
    kernel = await open_kernel()
    assert kernel.data_dir.stat().st_mode & 0o777 == 0o700
    assert kernel.store.path.stat().st_mode & 0o777 == 0o600


@pytest.mark.sqlite
@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o1777, 0o1777)])
async def test_an_existing_data_folder_becomes_private_unless_it_is_everybodys(
    start_server, before, after
):
    first = await start_server()
    await first.close()
    (first.data_dir / "test").mkdir(0o755)
    first.data_dir.chmod(before)
    server = await start_server(data_dir=first.data_dir)
    assert server.data_dir.stat().st_mode & 0o7777 == after
    assert server.ctx.data_dir.stat().st_mode & 0o7777 == 0o700


@pytest.mark.sqlite
async def test_a_file_that_is_no_database_is_named_and_left_alone(open_kernel, tmp_path):
    (tmp_path / "soundpost.db").write_text("not a database" * 100)
    with pytest.raises(Unavailable, match=r"soundpost\.db"):
        await open_kernel(".")
    assert (tmp_path / "soundpost.db").read_text() == "not a database" * 100


@pytest.mark.parametrize("url", ["library.db", "sqlite://", "sqlite:///", "sqlite:///:memory:"])
def test_a_wrong_database_url_is_refused_with_the_right_form(url, tmp_path):
    with pytest.raises(Invalid, match="sqlite:///"):
        database_at(url, tmp_path)


async def test_a_write_is_answered_while_the_next_of_its_batch_goes_on(store):
    gates = [threading.Event() for _ in range(3)]
    writes = [asyncio.create_task(store.write(partial(gate.wait, 60))) for gate in gates]
    for gate, write in zip(gates, writes, strict=True):
        await asyncio.sleep(0.05)
        assert not write.done()
        gate.set()
        assert await asyncio.wait_for(write, 30)


async def test_a_read_that_fails_spoils_none_that_went_with_it(store):
    await store.write(Tally.create)
    reads = count, partial(sql_rows, "SELECT nothing FROM nowhere"), count
    before, failure, after = await asyncio.gather(*map(store.read, reads), return_exceptions=True)
    assert (before, type(failure), after) == (1, Unavailable, 1)


async def test_a_read_sees_the_writes_before_it_however_busy_its_thread_is(store):
    async def write_and_read():
        for _ in range(30):
            row = await store.write(Tally.create)
            assert await store.read(Tally.select().where(Tally.id == row.id).exists)

    async def read_on():
        while True:
            await store.read(count)

    readers = [asyncio.create_task(read_on()) for _ in range(20)]
    await asyncio.gather(*(write_and_read() for _ in range(4)))
    for reader in readers:
        reader.cancel()
