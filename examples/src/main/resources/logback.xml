<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Text from a client or a file can neither begin a line nor steer a terminal. -->
      <pattern>%d{HH:mm:ss.SSS} %-5level [%X{request:--}] %replace(%msg){'[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]', '?'}%n</pattern>
    </encoder>
  </appender>

  <logger name="io.dueloop.examples" level="INFO"/>

  <!-- Netty logs through SLF4J when it finds it, and has much to say below this level. -->
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
