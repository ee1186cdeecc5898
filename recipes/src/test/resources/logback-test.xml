<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%level %logger %msg%n</pattern>
    </encoder>
  </appender>
  <!-- It warns of each election and each lost leader. -->
  <logger name="io.microraft" level="OFF"/>
  <root level="WARN">
    <appender-ref ref="console"/>
  </root>
</configuration>
