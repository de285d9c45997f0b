import java.nio.file.*;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** The benchmark's table races, with HBase's own client: `get KEY`, `import FILE`, `count` or `averages`. */
public class Tables {
  static final byte[] FAMILY = Bytes.toBytes("empinfo");
  static final byte[] SALARY = Bytes.toBytes("salary"), DEPARTMENT = Bytes.toBytes("deptno");
  static final TableName STAFF = TableName.valueOf("emp");

  public static void main(String[] arguments) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection()) {
      Table staff = connection.getTable(STAFF);
      switch (arguments[0]) {
        case "get" -> System.out.println(staff.get(new Get(Bytes.toBytesBinary(arguments[1]))).isEmpty() ? 0 : 1);
        case "import" -> load(connection, Path.of(arguments[1]));
        case "count" -> {
          long rows = 0;
          for (Result row : staff.getScanner(new Scan())) rows++;
          System.out.println(rows);
        }
        default -> averages(staff, connection.getTable(TableName.valueOf("statistics")));
      }
    }
  }

  static void load(Connection connection, Path file) throws Exception {
    String[] names = "- ename job mgr hiredate salary comm deptno".split(" ");
    byte[][] qualifiers = Bytes.toByteArrays(names);
    try (BufferedMutator out = connection.getBufferedMutator(STAFF); var in = Files.newBufferedReader(file)) {
      for (String line; (line = in.readLine()) != null; ) {
        String[] fields = line.split(",");
        Put put = new Put(Bytes.toBytes(Integer.parseInt(fields[0])));
        for (int i = 1; i < fields.length; i++) {
          if (fields[i].isEmpty()) continue;
          put.addColumn(FAMILY, qualifiers[i], switch (i) {
            case 3, 7 -> Bytes.toBytes(Integer.parseInt(fields[i]));
            case 5, 6 -> Bytes.toBytes(Float.parseFloat(fields[i]));
            default -> Bytes.toBytes(fields[i]);
          });
        }
        out.mutate(put);
      }
    }
  }

  static void averages(Table staff, Table statistics) throws Exception {
    var totals = new java.util.TreeMap<Integer, double[]>();
    for (Result row : staff.getScanner(new Scan().addColumn(FAMILY, SALARY).addColumn(FAMILY, DEPARTMENT))) {
      double[] total = totals.computeIfAbsent(Bytes.toInt(row.getValue(FAMILY, DEPARTMENT)), key -> new double[2]);
      total[0] += Bytes.toFloat(row.getValue(FAMILY, SALARY));
      total[1]++;
    }
    var puts = new java.util.ArrayList<Put>();
    totals.forEach((department, total) -> puts.add(new Put(Bytes.toBytes(department)).addColumn(
        Bytes.toBytes("emp_stat"), Bytes.toBytes("dept_avg_sal"), Bytes.toBytes((float) (total[0] / total[1])))));
    statistics.put(puts);
  }
}
