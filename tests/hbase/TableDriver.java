import java.util.HexFormat;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;

/** Uses HBase's own client. Each line of the input is a verb and a table, and is answered "done". */
public class TableDriver {
  public static void main(String[] arguments) throws Exception {
    try (Connection connection = ConnectionFactory.createConnection();
        Admin admin = connection.getAdmin()) {
      for (var in = new java.util.Scanner(System.in); in.hasNextLine(); ) {
        String[] words = in.nextLine().split(" ");
        TableName table = TableName.valueOf(words[1]);
        switch (words[0]) {
          case "dump" -> dump(connection.getTable(table));
          case "split" -> admin.split(table, words[2].getBytes());
          case "move" -> {
            for (RegionInfo region : admin.getRegions(table)) admin.move(region.getEncodedNameAsBytes());
          }
          case "regions" -> System.out.println(admin.getRegions(table).size());
          default -> throw new IllegalArgumentException(words[0]);
        }
        System.out.println("done");
      }
    }
  }

  static void dump(Table table) throws Exception {
    HexFormat hex = HexFormat.of();
    for (Result row : table.getScanner(new Scan().readAllVersions())) {
      for (Cell cell : row.rawCells()) {
        System.out.printf("%s %s:%s %s%n", hex.formatHex(row.getRow()), new String(CellUtil.cloneFamily(cell)),
            new String(CellUtil.cloneQualifier(cell)), hex.formatHex(CellUtil.cloneValue(cell)));
      }
    }
  }
}
