"""Makes PySpark's builder give sessions on a private server."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import pyspark
from pyspark.sql import SparkSession as ClassicSession
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.client.artifact import ArtifactManager
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.utils import to_str
from pyspark.util import is_remote_only

from firesteel import classic
from firesteel.server import PATH_SETTING, Launch, Server, find_binary, module_path

# The settings that a server takes only as it starts.
STATIC = (
    "spark.sql.warehouse.dir",
    "spark.sql.globalTempDatabase",
    "spark.sql.catalogImplementation",
)


class Channel(DefaultChannelBuilder):
    """Sends the token as a plain header. As a credential, it costs a thread for each call."""

    def __init__(self, url: str) -> None:
        url = url.replace("localhost", "127.0.0.1").replace("token=", "authorization=Bearer%20")
        super().__init__(url, [("grpc.enable_http_proxy", 0)])

    @property
    def token(self) -> None:
        return None


class SharePath(SparkSession.Hook):
    """Lets a session's UDFs import whatever this process can."""

    def __init__(self, session: SparkSession) -> None:
        self.session, self.sent = session, ""

    def share(self) -> None:
        if (path := module_path()) != self.sent:
            self.session.conf.set(PATH_SETTING, path)
            self.sent = path

    def on_execute_plan(self, request: Any) -> Any:
        self.share()
        return request


class Private:
    """This process's server, and the sessions on it."""

    def __init__(self, command: list[str], redirect: bool) -> None:
        self.command = command
        self.redirect = redirect  # whether to overrule a builder that names another server
        # None is ever dropped: collecting a stopped session can deadlock PySpark.
        self.sessions: list[SparkSession] = []
        # The first stays up, because the program may have passed its URL on.
        self.first = self.server = Server(Launch(command))
        self.urls = {self.first.url}
        os.environ["SPARK_REMOTE"] = self.first.url

    def live(self) -> list[SparkSession]:
        return [session for session in self.sessions if not session.is_stopped]

    def renew(self, options: Mapping[str, Any]) -> None:
        """Gives a first session the settings and environment of now, as a new JVM would have."""
        static = [f"--conf={key}={options[key]}" for key in STATIC if key in options]
        if (launch := Launch(self.command + static)) == self.server.launch:
            return
        self.server.yield_ui()
        former, self.server = self.server, Server(launch)
        self.urls.add(self.server.url)
        os.environ["SPARK_REMOTE"] = self.server.url
        if former is not self.first:
            former.stop()

    def create(self, options: Mapping[str, Any]) -> SparkSession:
        with SparkSession._lock:
            if not self.live():
                self.renew(options)
            session = SparkSession(Channel(self.server.url))
            self.sessions.append(session)
        # By default, PySpark would retry a server that has died for ten minutes.
        session.client.set_retry_policies([DefaultPolicy(max_retries=3)])
        session.client._session_hooks.append(hook := SharePath(session))
        try:
            hook.share()
            configure(session, options)
            classic.share_files(session)
        except BaseException:
            session.stop()
            raise
        SparkSession._set_default_and_active_session(session)
        return session

    def get_or_create(self, options: Mapping[str, Any]) -> SparkSession:
        with SparkSession._lock:
            if not (live := self.live()):
                return self.create(options)
            active = SparkSession.getActiveSession()
            session = active if active and active in live else live[0]
            SparkSession._set_default_and_active_session(session)
            configure(session, options)
            return session

    def serves(self, options: Mapping[str, Any]) -> bool:
        url = options.get("spark.remote", "local")
        return self.redirect or url.startswith("local") or url in self.urls


def configure(session: SparkSession, options: Mapping[str, Any]) -> None:
    """Applies a builder's settings. PySpark would only warn of one that the server refuses."""
    given = {key: value for key, value in options.items() if value is not None}
    given.pop("spark.remote", None)
    static = {key: given.pop(key) for key in STATIC if key in given}
    if given:
        session.conf._set_all(given, silent=False)
    started = current.server.launch.command if current else []
    if late := {k: v for k, v in static.items() if f"--conf={k}={v}" not in started}:
        session.conf._set_all(late, silent=True)  # a warning, as in Spark


current: Private | None = None


def take_over(command: list[str], redirect: bool = False) -> Private:
    """Starts a server, with the binary and flags in command, for every session of this process."""
    global current
    # Without this, the full pyspark package looks for a JVM in calls such as udf() and col().
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    if is_remote_only():  # pyspark.testing exits unless it finds one
        os.environ.setdefault("SPARK_HOME", os.path.dirname(pyspark.__file__))
    current = private = Private(command, redirect)

    def route(original: Callable[[Any], Any], ours: Callable[..., SparkSession]) -> Any:
        return lambda builder: (
            ours(builder._options) if private.serves(builder._options) else original(builder)
        )

    builder: Any = ClassicSession.Builder
    builder._validate_startup_urls = lambda _: None  # it refuses master() beside SPARK_REMOTE
    builder.getOrCreate = route(builder.getOrCreate, private.get_or_create)
    builder.create = route(builder.create, private.create)
    ArtifactManager.CHUNK_SIZE = 1 << 20  # at 32 KB, messages are half of createDataFrame's time
    classic.install()
    return private


def private_session(conf: Mapping[str, Any], flags: list[str]) -> SparkSession:
    private = current or take_over([find_binary(), *flags])
    if new := [flag for flag in flags if flag not in private.command]:
        if private.live():
            raise ValueError(f"The server is running without {' '.join(new)}. Stop its sessions.")
        names = tuple(flag.partition("=")[0] + "=" for flag in new)
        private.command = [part for part in private.command if not part.startswith(names)] + new
    return private.get_or_create({key: to_str(value) for key, value in conf.items()})
