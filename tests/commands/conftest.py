import os
import re
import subprocess
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TUSK_BUILD", ROOT / "build")).resolve()
HADOOP = ROOT / "tests/hadoop"
HADOOP_ENVIRONMENT = {
    "HADOOP_USER_NAME": "hadoop",
    "TZ": "UTC",
    "LC_ALL": "C.UTF-8",
    "TUSK_EMBEDDED_HOSTS": "localhost:9000",
}

CLUSTER_STATE = Path(os.environ.get("HADOOP_CONF_DIR", "")).parent

needs_cluster = pytest.mark.skipif(
    "TUSK_TEST_CLUSTER" not in os.environ, reason="needs scripts/test --cluster"
)


class Tusk:
    """Runs the command in a test's own folder."""

    def __init__(self, program, environment):
        self.program = program
        self.environment = environment

    def start(self, *arguments, env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [self.program, *map(str, arguments)],
            env=self.environment | (env or {}),
            **pipes | options,
        )

    def run(self, *arguments, stdin=b"", **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(stdin, timeout=120)
            finally:
                process.kill()
        err = err.decode(errors="replace")
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def shell(self, script, **options):
        """Runs a script that has Hadoop's commands on its PATH."""
        setup = f'eval "$({self.program} env)"\n'
        return Tusk("bash", self.environment).run("-c", setup + script, **options)

    def __call__(self, *arguments, **options):
        """Returns the standard output of a command that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def fails(self, *arguments, status=1, **options):
        """Returns the message of a command that must fail."""
        result = self.run(*arguments, **options)
        assert result.returncode == status, result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def tusk(tmp_path, tmp_path_factory, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    environment = {name: os.environ[name] for name in ("PATH", "HOME")}
    environment |= {"XDG_CACHE_HOME": str(cache), "TMPDIR": str(cache)}
    environment["TUSK_HOME"] = str(tmp_path_factory.mktemp("store") / "home")
    return Tusk(BUILD / "tusk", environment)


@pytest.fixture
def cluster(tusk):
    """The command, set to use scripts/cluster."""
    folder = os.environ["HADOOP_CONF_DIR"]
    settings = {"HADOOP_CONF_DIR": folder, "SSL_CERT_FILE": f"{folder}/certificate.pem"}
    return Tusk(tusk.program, tusk.environment | HADOOP_ENVIRONMENT | settings)


@pytest.fixture
def hbase(cluster):
    """The same, with tables on its HBase, which has none at first."""
    cluster.environment["HBASE_CONF_DIR"] = os.environ["HBASE_CONF_DIR"]
    script = b"""list.each { |name| disable name; drop name }
        list_snapshots.each { |name| delete_snapshot name }"""
    cluster("hbase", "shell", "-n", stdin=script)
    return cluster


class Server:
    """`tusk serve`, on ports of its own."""

    def __init__(self, tusk, *options):
        self.process = tusk.start("serve", "--port=0", "--thrift-port=0", *options, stderr=None)
        self.port, self.thrift_port = (
            int(re.search(rb":(\d+)", self.process.stdout.readline())[1]) for _ in range(2)
        )
        self.url = f"http://localhost:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def ask(self, method, target, body=None, **headers):
        """Returns the status and the body. The target goes as it is, and is not redirected."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request(method, target, body, named)
            response = connection.getresponse()
            return response.status, response.read()


@pytest.fixture
def server(tusk):
    with Server(tusk) as running:
        yield running


def cluster_address():
    site = Path(os.environ["HADOOP_CONF_DIR"], "core-site.xml").read_text()
    return re.search(r"hdfs://([^<]*)", site)[1]


def run_on_hdfs(commands):
    """Returns the status, output and errors of each of the real `hdfs dfs` commands."""
    result = subprocess.run(
        ["hadoop", HADOOP / "ShellDriver.java"],
        input="".join("\t".join(words) + "\n" for words in commands),
        env=os.environ | HADOOP_ENVIRONMENT | {"HADOOP_ROOT_LOGGER": "OFF"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    answers = (line.split(" ") for line in result.stdout.splitlines())
    return [(int(status), bytes.fromhex(out), bytes.fromhex(err)) for status, out, err in answers]


def write(name, data):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return name


def lines(items):
    return "".join(f"{item}\n" for item in items).encode()


def files(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())}


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def ncdc(year, temperature, quality="1", extra=""):
    """One record in the fixed-width format of NOAA's Integrated Surface Data."""
    return (
        f"{len(extra):04}12345699999{year}01010600".ljust(87, "9")
        + f"{temperature:+05}{quality}".ljust(18, "9")
        + extra
    )
