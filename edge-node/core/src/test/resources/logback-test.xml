<configuration>
  <appender name="stderr" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="com.hazelcast" level="ERROR"/>
  <!-- The simulation fails its cloud on purpose, thousands of times. -->
  <logger name="dev.edgewise.node.core.cloud" level="OFF"/>
  <logger name="dev.edgewise.node.core.schedule" level="ERROR"/>
  <logger name="dev.edgewise.node.core.copies" level="${copies.log:-ERROR}"/>
  <logger name="io.microraft" level="ERROR"/>
  <root level="WARN">
    <appender-ref ref="stderr"/>
  </root>
</configuration>
