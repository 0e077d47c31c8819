<?xml version="1.0" encoding="UTF-8"?>
<!-- For the processes of Hadoop itself that the tests start. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d %level %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <!-- It prints each task's counters, which would be taken for the job's. -->
  <logger name="org.apache.hadoop.mapred.Task" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
