"""Configuration, refusals and time limits. The servers here are only sockets that misbehave."""

import socket
import threading
from contextlib import contextmanager, suppress

import pytest
from conftest import write


def site(name, *parts, **properties):
    tags = (
        f"<property><name>{key.replace('_', '.')}</name><value>{value}</value></property>"
        for key, value in properties.items()
    )
    write(f"conf/{name}.xml", f"<configuration>{''.join([*parts, *tags])}</configuration>")
    return {"HADOOP_CONF_DIR": "conf"}


@contextmanager
def server(answer=None):
    """Gives its address. It refuses if `answer` is None, and is silent if that is empty."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))

        def serve():
            with suppress(OSError), listener.accept()[0] as connection:
                connection.recv(65536)
                connection.sendall(answer)
                connection.recv(1)

        if answer is not None:
            listener.listen()
        if answer:
            threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def test_reads_includes_variables_and_final_values(tusk):
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="{}">{}</xi:include>'
    fallback = "<xi:fallback><property name='spare' value='s'/></xi:fallback>"
    final = "<property><name>host</name><value>h</value><final>true</final></property>"
    site("more/extra", final)
    site(
        "hdfs-site", host="later", joined="${host}:${env.PORT:-1}/${spare}/${user.name}/${unknown}"
    )
    env = site("core-site", include.format("more/extra.xml", ""), include.format("none", fallback))
    env |= {"HADOOP_USER_NAME": "u"}
    assert tusk("hdfs", "getconf", "-confKey", "joined", env=env) == b"h:1/s/u/${unknown}\n"
    assert (
        tusk("hdfs", "getconf", "-Dspare=t", "-confKey", "joined", env=env | {"PORT": "2"})[:5]
        == b"h:2/t"
    )
    site("more/extra", include.format("extra.xml", ""))
    assert "includes itself" in tusk.fails("wordcount", "hdfs:///a", "-", env=env, status=2)


@pytest.mark.parametrize("scheme", ["hdfs", "webhdfs"])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (None, "is it running"),
        (b"", "did not answer for 300 ms"),
        (b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n", "port"),
        (b"\0\0\0\2\x7f\x7f", "cannot talk to"),
    ],
)
def test_a_bad_server_is_named_and_nothing_falls_back(tusk, scheme, answer, cause):
    limits = ["-Dipc.client.rpc-timeout.ms=300", "-Ddfs.client.socket-timeout=300"]
    with server(answer) as address:
        errors = tusk.fails("hdfs", "dfs", *limits, "-ls", f"{scheme}://{address}/")
    assert address in errors
    assert cause in errors


def test_names_each_namenode_of_a_service_that_is_down(tusk):
    with server() as first, server() as second:
        addresses = {
            "dfs_namenode_rpc-address_ns_a": first,
            "dfs_namenode_rpc-address_ns_b": second,
        }
        tries = {"dfs_client_failover_max_attempts": 2}
        env = site(
            "core-site", fs_defaultFS="hdfs://ns", dfs_ha_namenodes_ns="a, b", **addresses, **tries
        )
        errors = tusk.fails("hdfs", "dfs", "-ls", "/", env=env)
    assert first in errors
    assert second in errors


def test_refuses_before_it_contacts_anything(tusk):
    with server() as address:
        settings = {"fs_defaultFS": f"hdfs://{address}", "mapreduce_framework_name": "yarn"}
        env = site("core-site", **settings)
        tusk.environment["PATH"] = "bin"
        for paths in (["in", "hdfs:///out"], ["hdfs:///in", "out"], ["-", "-"]):
            assert "--on local" in tusk.fails("dedup", *paths, env=env), paths
        assert "embedded table" in tusk.fails("dedup", "table:t", "-", env=env)
        assert "not on PATH" in tusk.fails("dedup", "hdfs:///in", "-", env=env)
        assert "Hadoop's own `hdfs`" in tusk.fails("hdfs", "dfsadmin", "-safemode", "get", env=env)
        assert tusk("dedup", "--on", "local", "-", "-", stdin=b"a\na\n", env=env) == b"a\n"
        env = site("core-site", hadoop_security_authentication="kerberos", **settings)
        assert "Kerberos" in tusk.fails("hdfs", "dfs", "-ls", "/", env=env)
    assert "HADOOP_CONF_DIR" in tusk.fails("dedup", "--on", "yarn", "hdfs:///in", "-", status=2)


def test_an_hbase_that_cannot_be_used_is_refused_by_name(tusk):
    def refusal(**properties):
        entries = (
            f'<property name="{name}" value="{value}"/>' for name, value in properties.items()
        )
        write("hbase/hbase-site.xml", f"<configuration>{''.join(entries)}</configuration>")
        return tusk.fails("hbase", "shell", "-n", stdin=b"list", env={"HBASE_CONF_DIR": "hbase"})

    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        quorum = {"hbase.zookeeper.quorum": f"127.0.0.1:{unheard.getsockname()[1]}"}
        assert "cannot reach the ZooKeeper at 127.0.0.1" in refusal(**quorum)
        assert "Kerberos" in refusal(**quorum, **{"hbase.security.authentication": "kerberos"})
        assert "TLS" in refusal(**quorum, **{"hbase.client.netty.tls.enabled": "true"})
