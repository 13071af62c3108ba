"""A shared server's processes, each with a data folder of its own as if on its own machine."""

from contextlib import ExitStack

from survalid.store import accounts, audit, projects, tokens
from survalid.store.database import Database
from tests.services import Server, Worker


class Cluster(ExitStack):
    def __init__(self, folder, postgres, broker, **settings):
        super().__init__()
        self.folder, self.members = folder, []
        self.url = postgres.new_database()
        self.settings = {"database_url": self.url, "broker_url": broker.url} | settings
        self.db = Database(self.url)
        self.callback(self.db.close)

    def _start(self, kind, *arguments, **settings):
        folder = self.folder / f"process-{len(self.members)}"
        self.members.append(kind(folder, *arguments, **self.settings | settings))
        return self.enter_context(self.members[-1])

    def api(self, **settings):
        return self._start(Server, "--no-worker", **settings)

    def worker(self, **settings):
        return self._start(Worker, **settings)

    def token_for(self, name):
        """A new account's API token for its own project."""
        user = accounts.add_user(self.db, name, None)
        (project,) = projects.roles(self.db, user.id)
        options = {"name": "test", "role": "owner", "days": None}
        return tokens.issue(self.db, audit.ADMINISTRATOR, user.id, project, **options)[1]
