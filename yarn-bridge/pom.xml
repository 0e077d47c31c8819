<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.weft</groupId>
    <artifactId>weft</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-yarn-bridge</artifactId>
  <description>Answers Hadoop's YARN RPC by calling the daemons' services.</description>

  <dependencies>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-rm-server</artifactId>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-nm-agent</artifactId>
    </dependency>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm</artifactId>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-common</artifactId>
      <type>test-jar</type>
    </dependency>
    <dependency>
      <!-- Hadoop's YarnClient names one of its exceptions. -->
      <groupId>org.eclipse.jetty.websocket</groupId>
      <artifactId>websocket-api</artifactId>
      <version>9.4.58.v20250814</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
