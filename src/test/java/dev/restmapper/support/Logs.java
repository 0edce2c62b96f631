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
      Pattern.compile(
          "(Client is|Connection was|Pool) closed|Connection evicted|ClosedChannelException");

  static {
    // fabric8 loads all its model classes on first use. On an event loop, that would be reported as
    // a blocked thread in whichever test came first.
    Recordings.JSON.getRegisteredKubernetesResource("v1", "Pod");
  }

  private final Logger root = (Logger) LoggerFactory.getLogger("ROOT");
  private final Logger library = (Logger) LoggerFactory.getLogger("dev.restmapper");
  private final Level libraryLevel = library.getLevel();
  private final List<ILoggingEvent> events = new CopyOnWriteArrayList<>();

  /** Collects the library's DEBUG lines too. */
  public static Logs withDebug() {
    Logs logs = new Logs();
    logs.library.setLevel(Level.DEBUG);
    return logs;
  }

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
    return at(Level.INFO);
  }

  public List<String> debugs() {
    return at(Level.DEBUG);
  }

  private List<String> at(Level level) {
    return events.stream()
        .filter(e -> e.getLevel().equals(level))
        .map(ILoggingEvent::getFormattedMessage)
        .toList();
  }

  @Override
  public void close() {
    root.detachAppender(this);
    library.setLevel(libraryLevel);
  }
}
