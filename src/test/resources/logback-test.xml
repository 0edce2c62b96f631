<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder><pattern>%d{HH:mm:ss.SSS} %level %logger{0}: %msg%n%ex{2}</pattern></encoder>
  </appender>
  <logger name="dev.restmapper" level="${restmapper.log:-INFO}"/>
  <logger name="io.fabric8.kubernetes.client.dsl.internal.VersionUsageUtils" level="ERROR"/>
  <root level="WARN"><appender-ref ref="console"/></root>
</configuration>
