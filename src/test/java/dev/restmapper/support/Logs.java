package dev.restmapper.support;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** Collects what is logged while it is open. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  private static final Pattern CLOSED =
      Pattern.compile("(Client is|Connection was|Pool) closed|ClosedChannelException");

  private final Logger root = (Logger) LoggerFactory.getLogger("ROOT");
  private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();

  public Logs() {
    start();
    root.addAppender(this);
  }

  @Override
  protected void append(ILoggingEvent event) {
    if (!isFromAClosedClient(event)) {
      events.add(event);
    }
  }

  /** fabric8 and Vert.x report the last requests of one test's client while the next test runs. */
  private static boolean isFromAClosedClient(ILoggingEvent event) {
    String text =
        event.getFormattedMessage() + ThrowableProxyUtil.asString(event.getThrowableProxy());
    return event.getLoggerName().matches("io\\.(vertx|fabric8)\\..*")
        && CLOSED.matcher(text).find();
  }

  /** Warnings and errors, fabric8's included. */
  public List<String> warnings() {
    return events.stream()
        .filter(e -> e.getLevel().isGreaterOrEqual(Level.WARN))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  public List<String> infos() {
    return events.stream()
        .filter(e -> e.getLevel().equals(Level.INFO))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  @Override
  public void close() {
    root.detachAppender(this);
  }
}
