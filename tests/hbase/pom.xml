<!-- Names the jars that scripts/cluster needs for HBase. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>tusk</groupId>
  <artifactId>hbase</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-server</artifactId>
      <version>2.6.4-hadoop3</version>
      <!-- JRuby has its own. -->
      <exclusions>
        <exclusion>
          <groupId>org.jruby.joni</groupId>
          <artifactId>joni</artifactId>
        </exclusion>
        <exclusion>
          <groupId>org.jruby.jcodings</groupId>
          <artifactId>jcodings</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Only its Ruby is used, on the client above. -->
    <dependency>
      <groupId>org.apache.hbase</groupId>
      <artifactId>hbase-shell</artifactId>
      <version>2.4.17</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.jruby</groupId>
      <artifactId>jruby-complete</artifactId>
      <version>9.2.13.0</version>
    </dependency>
  </dependencies>
</project>
