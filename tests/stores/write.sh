# shellcheck shell=bash
# Fills an empty $TUSK_HOME with one of each thing that the stores can hold. To add a release's
# fixture, run this and then read.sh, with `tusk env` and HADOOP_USER_NAME=first, and keep
# VERSION.tar.gz, of the folders hdfs and tables, and VERSION.txt.
set -euo pipefail

seq 3000 | hdfs dfs -put - '/data/数 字.txt'
echo more | hdfs dfs -appendToFile - '/data/数 字.txt'
hdfs dfs -D dfs.replication=2 -D dfs.blocksize=1m -touchz /data/empty
hdfs dfs -chown ann:lab /data/empty
hdfs dfs -chmod 1770 /data
tusk wordcount --quiet --compress gzip hdfs:///data hdfs:///counts

seq 3000 | sed 's/.*/&,row &,&.5/' |
  tusk import --quiet --separator , - table:loaded --columns KEY:int,f:name,g:pay:double
hbase shell -n >/dev/null <<'END'
create_namespace 'ns', {'owner' => 'lab'}
create 'ns:t', {NAME => 'f', VERSIONS => 3}, {NAME => 'g', KEEP_DELETED_CELLS => true}, METADATA => {'a' => 'b'}
(1..4).each { |time| put 'ns:t', "r\x00\xff", 'f:versions', time, time }
put 'ns:t', 'k' * 2000, 'f:' + 'q' * 600, 'v' * 9000, 5
500.times { |i| put 'ns:t', 'wide', "g:#{i}", 'x' * 20, 6 }
put 'ns:t', 'lasting', 'f:', 'a TTL of a thousand years', 7, {TTL => 31_536_000_000_000}
snapshot 'ns:t', 'saved'
delete 'ns:t', "r\x00\xff", 'f:versions', 4
deleteall 'ns:t', 'wide', 'g:7', 8
deleteall 'ns:t', 'gone', 'g', 9
incr 'loaded', 'counter', 'f:n', 41
create 'off', 'f'
disable 'off'
END
