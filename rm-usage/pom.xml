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

  <artifactId>weft-rm-usage</artifactId>
  <description>The record of what ran, and the usage and right sizes that follow from it.</description>

  <dependencies>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-rm-scheduler</artifactId>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-rm-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.weft</groupId>
      <artifactId>weft-common</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>
</project>
