<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, so that Hadoop chooses the versions of its libraries, and weft does not. -->
  <groupId>io.weft</groupId>
  <artifactId>weft-hadoop</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>Hadoop's jars and their libraries, which the distribution gives to jobs.</description>

  <properties>
    <hadoop.version>3.5.0</hadoop.version>
    <!-- What Hadoop's own code runs on in a driver or a task. These come before a job's jars. -->
    <shared.groups>
      com.fasterxml.jackson.core,com.fasterxml.woodstox,com.google.re2j,commons-cli,commons-codec,commons-io,
      commons-logging,org.apache.avro,org.apache.commons,org.apache.hadoop,org.codehaus.woodstox,org.xerial.snappy,
      ch.qos.reload4j
    </shared.groups>
    <!-- weft's SLF4J takes the place of the first two. The rest serve other systems, or only a compiler. -->
    <unwanted.artifacts>
      slf4j-api,slf4j-reload4j,audience-annotations,j2objc-annotations,listenablefuture,mssql-jdbc,netty-all,
      netty-resolver-dns-classes-macos,netty-resolver-dns-native-macos,netty-transport-classes-kqueue,
      netty-transport-native-kqueue,netty-transport-rxtx,netty-transport-sctp,netty-transport-udt
    </unwanted.artifacts>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-hdfs-client</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-jobclient</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-yarn-client</artifactId>
      <version>${hadoop.version}</version>
    </dependency>
    <dependency>
      <!-- Hadoop's own master and mapreduce_shuffle, less what only YARN's daemons use. -->
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-mapreduce-client-app</artifactId>
      <version>${hadoop.version}</version>
      <exclusions>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-registry</artifactId></exclusion>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-yarn-server-nodemanager</artifactId></exclusion>
        <exclusion><groupId>com.github.ben-manes.caffeine</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.zaxxer</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>javax.cache</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.bouncycastle</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.ehcache</groupId><artifactId>*</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- Hadoop has it by way of the timeline service, and many jobs rely on that. -->
      <groupId>commons-lang</groupId>
      <artifactId>commons-lang</artifactId>
      <version>2.6</version>
    </dependency>
    <dependency>
      <!-- With this, commons-compress reads .tar.xz for the NodeManager. -->
      <groupId>org.tukaani</groupId>
      <artifactId>xz</artifactId>
      <version>1.10</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The jars' names have versions, so an upgrade would leave the old ones beside the new. -->
        <artifactId>maven-clean-plugin</artifactId>
        <version>3.5.0</version>
        <executions>
          <execution>
            <phase>prepare-package</phase>
            <goals>
              <goal>clean</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <excludeArtifactIds>${unwanted.artifacts}</excludeArtifactIds>
        </configuration>
        <executions>
          <execution>
            <id>shared</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib/shared</outputDirectory>
              <includeGroupIds>${shared.groups}</includeGroupIds>
            </configuration>
          </execution>
          <execution>
            <id>borrowed</id>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.directory}/lib/borrowed</outputDirectory>
              <excludeGroupIds>${shared.groups}</excludeGroupIds>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- There is no Java here, but `mvn spotless:apply` must find the plug-in in every module. -->
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <skip>true</skip>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
