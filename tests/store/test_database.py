"""Opening a database, its migrations and locks, and what happens when it fails."""

import pkgutil
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

import webharvest
from tests.support.stores import START, Site, detail, entry
from webharvest.errors import HarvestError
from webharvest.rows import Column
from webharvest.store import locks, migrations
from webharvest.store.database import Database, DatabaseFailed
from webharvest.store.engines import create_engine, parse_url, without_secrets
from webharvest.store.layout import CATALOG, Layout, StoredColumn
from webharvest.store.locks import LockHeld
from webharvest.store.schema import digest, metadata
from webharvest.store.sightings import SIGHTINGS
from webharvest.store.statements import upsert

OPEN = "import sys; from webharvest.store.database import Database; database = Database(sys.argv[1]); "


def python(code, *arguments, **options):
    return subprocess.Popen([sys.executable, "-c", code, *arguments], stdout=subprocess.PIPE, text=True, **options)


def migrated_to(url, revision):
    engine = create_engine(parse_url(url), 5)
    with engine.begin() as connection:
        migrations.upgrade(connection, revision)
    engine.dispose()


def test_the_scripts_make_the_tables_that_the_modules_describe(database_url):
    for module in pkgutil.iter_modules(webharvest.store.__path__):
        import_module(f"webharvest.store.{module.name}")
    migrated_to(database_url, "0001")

    with Database(database_url, create=False) as database, database.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": migrations.VERSION.name})
        assert context.get_current_revision() == migrations.head()
        assert compare_metadata(context, metadata) == []


def test_the_record_tables_of_an_old_database_are_migrated_too(database_url):
    migrated_to(database_url, "0002")
    layout = Layout("shop", "Café goods", "café_goods", (StoredColumn(Column("name"), "name"),))
    columns = (column._copy() for column in layout.sql.columns if column.name not in ("_name", "_sources"))
    old = sa.Table(layout.sql_name, sa.MetaData(), *columns)
    row = {"_site": "shop", "_id": 1, "_page": "a", "_first_seen": START, "_last_seen": START, "_listed": True}
    engine = create_engine(parse_url(database_url), 5)
    with engine.begin() as connection:
        old.create(connection)
        connection.execute(old.insert().values(slot0="Mug", _run=1, _page_run=1, _key="f", _mark="m", **row))
        connection.execute(CATALOG.insert().values(_site="shop", _table=layout.name, layout=layout.dumps(), last_id=1))
    engine.dispose()

    with Database(database_url) as database:
        assert Site(database).values("name") == [("Mug",)]


def test_scripts_that_were_cut_short_on_mysql_run_again(mariadb_url):
    with Database(mariadb_url) as database:
        database.transact(lambda connection: connection.execute(migrations.VERSION.delete()))
    with Database(mariadb_url) as database:
        assert Site(database).crawl(detail("/mug", name="Mug")) == {"new": 1}


def test_a_current_database_needs_no_alembic(sqlite_url):
    Database(sqlite_url).close()
    with python(OPEN + "print('alembic' in sys.modules)", sqlite_url) as process:
        assert process.stdout.read() == "False\n"


def test_databases_are_made_and_migrated_from_inside_a_zipped_egg(tmp_path, sqlite_url):
    egg = shutil.make_archive(tmp_path / "egg", "zip", Path(webharvest.__file__).parents[1], "webharvest")
    migrated_to(sqlite_url, "0001")
    code = f"import sys; sys.path.insert(0, {egg!r}); {OPEN} Database('new.db'); print(sys.modules['webharvest'])"

    with python(code, sqlite_url, cwd=tmp_path) as process:
        assert "egg.zip" in process.stdout.read()
    with Database(sqlite_url) as old, Database(str(tmp_path / "new.db")) as new:
        assert len({frozenset(each.transact(lambda c: sa.inspect(c).get_table_names())) for each in (old, new)}) == 1


def test_a_database_from_a_newer_release_is_refused(database, database_url):
    database.transact(lambda connection: connection.execute(migrations.VERSION.update().values(version_num="9999")))
    with pytest.raises(HarvestError, match="newer webharvest"):
        Database(database_url)


def test_workers_may_open_a_new_database_and_write_one_site_at_once(database_url):
    together = threading.Barrier(4)

    def work(worker):
        together.wait()
        with Database(database_url) as database:
            site = Site(database, "other" if worker == 3 else "shop")
            site.run = 1
            for start in range(0, 40, 5):
                shared = [
                    entry(f"/list/{worker}/{start}", address=f"/{n}", name=str(n)) for n in range(start, start + 5)
                ]
                site.write(*shared, detail(f"/own/{worker}/{start}", name="Own"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    with Database(database_url) as database:
        assert [len(Site(database, name).rows()) for name in ("shop", "other")] == [40 + 3 * 8, 40 + 8]


def test_a_lock_keeps_others_out_until_its_holder_is_killed(database, database_url):
    holding = OPEN + "lock = database.lock('shop'); lock.__enter__(); print(flush=True); input()"
    with python(holding, database_url, stdin=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with database.lock("blog"), pytest.raises(LockHeld, match="shop"), database.lock("shop"):
            pass
        holder.kill()
    for _ in range(2):
        with database.lock("shop", wait=10):
            pass


def test_nothing_is_committed_under_a_lock_whose_file_was_deleted(tmp_path):
    with Database(str(tmp_path / "harvest.db")) as database:
        with database.lock("shop"):
            shutil.rmtree(tmp_path / ".harvest.db-locks")
            with pytest.raises(DatabaseFailed, match=r"lock on shop .* was lost"):
                Site(database).crawl(detail("/mug", name="Mug"))
        assert Site(database).rows() == []


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_nothing_is_committed_under_a_lock_whose_connection_was_ended(request, kind):
    with Database(request.getfixturevalue(f"{kind}_url")) as database:
        site = Site(database)
        site.crawl(detail("/mug", name="Mug"))
        with database.lock("shop"):
            if kind == "postgresql":
                [(holder,)] = site.sql("select pid from pg_locks where locktype = 'advisory'")
                ending = f"select pg_terminate_backend({holder}, 10000)"
            else:
                [(holder,)] = site.sql(f"select is_used_lock('{_lock_key(database)}')")
                ending = f"kill {holder}"
            request.getfixturevalue(f"{kind}_server").execute(ending)
            for _ in range(2):
                with pytest.raises(DatabaseFailed, match=r"lock on shop .* was lost"):
                    site.crawl(detail("/cup", name="Cup"))
        assert site.values("name") == [("Mug",)]


def _lock_key(database):
    return digest(f"{database.safe_url.rpartition('/')[2]}/shop")


def test_an_idle_lock_is_kept_alive(postgresql_server, postgresql_url, monkeypatch):
    monkeypatch.setattr(locks, "HEARTBEAT", 0.5)
    postgresql_server.execute(f"ALTER DATABASE {parse_url(postgresql_url).database} SET idle_session_timeout = 200")
    last_use = sa.text("select query from pg_locks join pg_stat_activity using (pid) where locktype = 'advisory'")
    with Database(postgresql_url) as database, database.lock("shop"):
        while True:
            with database.read() as connection:
                if connection.execute(last_use).scalar_one() == "SELECT 1":
                    break
            time.sleep(0.1)
        assert Site(database).crawl(detail("/mug", name="Mug")) == {"new": 1}


def test_upsert_inserts_or_leaves_what_is_there(database):
    rows = [{"_site": "a", "_table": "b", "place": "c", "_id": number} for number in (1, 2)]
    for batch in (rows[:1], rows, []):
        database.transact(lambda connection, batch=batch: upsert(connection, SIGHTINGS, batch))
    assert Site(database).sql("select _id from webharvest_sightings order by _id") == [(1,), (2,)]


def test_a_locked_database_is_waited_for_and_then_given_up(site, database_url):
    site.crawl(detail("/mug", name="Mug", price=1))
    locked, release = threading.Event(), threading.Event()

    def hold(connection):
        connection.exec_driver_sql("update products set stock = 'held'")
        locked.set()
        release.wait()

    with Database(database_url, patience=0.2) as hasty, ThreadPoolExecutor(1) as pool:
        pool.submit(site.database.transact, hold)
        locked.wait()
        try:
            with pytest.raises(HarvestError, match=r"is locked .* after 0\.2 seconds"):
                Site(hasty).crawl(detail("/mug", name="Mug", price=2))
            assert site.values("price") == [(1,)]
        finally:
            threading.Timer(0.2, release.set).start()
        site.crawl(detail("/mug", name="Mug", price=3))
    assert site.values("price") == [(3,)]


def test_a_full_database_keeps_what_it_had(sqlite_url):
    with Database(sqlite_url, patience=0.1) as database:
        site = Site(database)
        site.crawl(detail("/mug", name="Mug"))
        site.sql("pragma max_page_count = 1")
        with pytest.raises(HarvestError, match="is full"):
            site.crawl(detail("/cup", name="Cup" * 100_000))
        assert site.values("name") == [("Mug",)]


def test_a_deleted_file_is_noticed(tmp_path):
    with Database(str(tmp_path / "harvest.db")) as database:
        (tmp_path / "harvest.db").unlink()
        with pytest.raises(HarvestError, match="moved or deleted"):
            Site(database).crawl(detail("/mug", name="Mug"))


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_server_that_goes_away_is_waited_for_and_then_given_up(request, kind):
    server = request.getfixturevalue(f"{kind}_server")
    url = server.new_database()
    with Database(url) as patient, Database(url, patience=0.1) as hasty:
        server.stop()
        with ThreadPoolExecutor(1) as pool:
            try:
                with pytest.raises(HarvestError, match="cannot be reached"):
                    Site(hasty).crawl(detail("/mug", name="Mug"))
                with pytest.raises(HarvestError, match="cannot be reached") as refusal:
                    Database(url.replace("root@", "root:s3cr@t@"))
                written = pool.submit(Site(patient).crawl, detail("/mug", name="Mug"))
            finally:
                server.start()
        assert written.result() == {"new": 1}
    assert "s3cr" not in str(refusal.value)
    assert "t@" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("harvest.db", "sqlite:///harvest.db"),
        (" sqlite:////data/收获.db\n", "sqlite:////data/收获.db"),
        ("postgres://me:secret@db.example/shop", "postgresql://me:***@db.example/shop"),
        ("postgresql+psycopg2://me:se@cr/et#@db.example:5433/shop", "postgresql://me:***@db.example:5433/shop"),
        ("postgresql://db.example/shop?password=secret", "postgresql://db.example/shop"),
        ("postgresql://db.example:5433/shop?password=se@cret", "postgresql://db.example:5433/shop"),
        ("C:/Users/me@home/harvest.db", "sqlite:///C:/Users/me@home/harvest.db"),
        ("mariadb://me:secret@db.example/shop", "mysql://me:***@db.example/shop"),
    ],
)
def test_urls_work_as_typed_and_are_shown_without_passwords(typed, shown):
    assert without_secrets(parse_url(typed)) == shown


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "malformed"),
        ("me:secret@db.example/shop", "malformed"),
        ("host=db.example password=secret", "malformed"),
        ("postgresql://me:secret/shop", "malformed"),
        ("postgresql//me:secret@db.example/shop", "malformed"),
        ("postgresql:/me:secret@db.example/shop", "malformed"),
        ("postgresql:///me:secret@db.example/shop", "malformed"),
        ("mysql//me.secret@db.example/shop", "malformed"),
        ("postgresql://me;secret@db.example/shop", "malformed"),
        ("postgresql://me@secret@db.example/shop", "malformed"),
        ("postgresql://me/secret@db.example/shop", "malformed"),
        ("postgresql://db.example/shop&password=secret", "malformed"),
        ("'postgresql://me:secret@db.example/shop'", "malformed"),
        ("sqlite:///me:secret@db.example/shop", "malformed"),
        ("Server=db.example;Uid=me;Pwd=secret", "malformed"),
        ("sqlite:harvest.db", "malformed"),
        ("sqlite://harvest.db", "three slashes"),
        ("mysql://me:secret@db.example", "names no database"),
        ("oracle://me:secret@db.example/shop", "oracle are not supported"),
    ],
)
def test_a_mistyped_url_is_explained_and_not_repeated(typed, message):
    with pytest.raises(HarvestError, match=message) as refusal:
        parse_url(typed)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("scheme", "driver", "extra"), [("postgres", "psycopg", "postgres"), ("mysql", "pymysql", "mysql")]
)
def test_a_missing_driver_names_its_extra(monkeypatch, scheme, driver, extra):
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(HarvestError, match=rf"webharvest\[{extra}\]"):
        create_engine(parse_url(f"{scheme}://db.example/shop"), 1)


def test_an_option_that_the_driver_lacks_is_named(mariadb_url):
    with pytest.raises(HarvestError, match="ssl-mode"):
        Database(f"{mariadb_url}?ssl-mode=REQUIRED")


def test_reading_creates_and_changes_nothing(tmp_path):
    with pytest.raises(HarvestError, match="no database at"):
        Database(str(tmp_path / "missing.db"), create=False)
    with closing(sqlite3.connect(tmp_path / "own.db")) as own:
        own.execute("create table notes (text)")
    before = (tmp_path / "own.db").read_bytes()
    with pytest.raises(HarvestError, match="holds no harvest"):
        Database(str(tmp_path / "own.db"), create=False)

    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]


@pytest.mark.parametrize(
    ("name", "message"), [("notes.txt", "not a database"), ("", "is a folder"), ("nowhere/harvest.db", "no folder")]
)
def test_a_path_that_cannot_be_a_database_is_explained(tmp_path, name, message):
    (tmp_path / "notes.txt").write_text("my notes\n" * 100)
    with pytest.raises(HarvestError, match=message):
        Database(str(tmp_path / name))
    assert (tmp_path / "notes.txt").read_text() == "my notes\n" * 100
