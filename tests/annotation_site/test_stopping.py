import shutil
import signal
import sqlite3
from contextlib import closing

from tests.deployment import Deployment
from tests.studies import Person, write_study


def test_after_a_stop_the_database_s_one_file_holds_every_answer(tmp_path):
    with Deployment(tmp_path, postgres=False) as florp:
        florp.run("load", write_study(tmp_path / "small"), "--open")
        florp.serve()
        with florp.client() as api:
            (person := Person(api)).complete()
        florp.kill("server", signal.SIGTERM)
    with closing(sqlite3.connect(shutil.copy(tmp_path / "home/florp.sqlite3", tmp_path / "copy"))) as copy:
        assert copy.execute("SELECT COUNT(*) FROM experiments_answer").fetchone() == (len(person.trials),)
