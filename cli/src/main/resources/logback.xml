<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Logback would report on itself on standard output, which belongs to results. -->
  <statusListener class="ch.qos.logback.core.status.NopStatusListener"/>

  <appender name="text" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <!-- Messages may quote users' text, which must not forge a line or steer the terminal. -->
      <pattern>%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}: %replace(%msg){'\p{Cc}+', ' '}%n</pattern>
    </encoder>
  </appender>

  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder class="ch.qos.logback.classic.encoder.JsonEncoder">
      <withFormattedMessage>true</withFormattedMessage>
      <withMessage>false</withMessage>
      <withArguments>false</withArguments>
      <withContext>false</withContext>
      <withMDC>false</withMDC>
      <withNanoseconds>false</withNanoseconds>
      <withSequenceNumber>false</withSequenceNumber>
    </encoder>
  </appender>

  <logger name="dev.edgewise" level="${EDGEWISE_LOG_LEVEL:-info}"/>
  <!-- It warns at length about ordinary events, such as a peer stopping. -->
  <logger name="com.hazelcast" level="${EDGEWISE_LIBRARY_LOG_LEVEL:-error}"/>

  <!-- It warns of every round of an election. The node logs the verdict. -->
  <logger name="io.microraft" level="${EDGEWISE_LIBRARY_LOG_LEVEL:-error}"/>

  <!-- These repeat, with stack traces, for each message to a peer that has just gone. -->
  <logger name="io.vertx.core.eventbus.impl.clustered" level="${EDGEWISE_LIBRARY_LOG_LEVEL:-error}"/>
  <logger name="io.vertx.core.net.impl.ConnectionBase" level="${EDGEWISE_LIBRARY_LOG_LEVEL:-off}"/>
  <logger name="io.netty.handler.ssl.SslHandler" level="${EDGEWISE_LIBRARY_LOG_LEVEL:-error}"/>

  <!-- At debug it prints origins' passwords and every byte that they send. -->
  <logger name="org.apache.hc" level="warn"/>
  <!-- At debug it prints the request that it signs, with the session token. -->
  <logger name="software.amazon" level="warn"/>

  <root level="${EDGEWISE_LIBRARY_LOG_LEVEL:-warn}">
    <appender-ref ref="${EDGEWISE_LOG_FORMAT:-text}"/>
  </root>
</configuration>
