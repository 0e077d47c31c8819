<!-- For a job that puts an older Logback first, which would otherwise log everything to stdout. -->
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{ISO8601} %-5level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <root level="${weft.log.level:-INFO}">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
