package dev.restmapper.testing;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;

/**
 * The server of one start of a Spring or Quarkus application, which the tests of a class use in
 * turn. The application finds it through system properties, so a JVM has one at a time.
 */
final class ApplicationMock {
  private static final String IN_PARALLEL =
      "With @DiscoveryMock, the tests of an application cannot run in parallel. Add @Isolated to"
          + " their class, and @Execution(SAME_THREAD)";

  @GuardedBy("ApplicationMock.class")
  private static @Nullable ApplicationMock running;

  final DiscoveryMockServer server;
  final ClientProperties properties;

  private final ImmutableSet<String> crdFiles;
  private final AtomicBoolean lent = new AtomicBoolean();
  private final AtomicBoolean used = new AtomicBoolean();

  private ApplicationMock(DiscoveryMockServer server, DiscoveryMock options, Class<?> testClass) {
    new ServerSetUp(server, ImmutableSet.of()).apply(options, testClass);
    this.server = server;
    this.crdFiles = ImmutableSet.copyOf(options.crds());
    this.properties = new ClientProperties(server.initConfig(), options.watchCrds());
  }

  static synchronized ApplicationMock start(DiscoveryMock options, Class<?> testClass) {
    if (running != null) {
      throw new ExtensionConfigurationException(IN_PARALLEL);
    }
    DiscoveryMockServer server = DiscoveryMockServer.started();
    try {
      running = new ApplicationMock(server, options, testClass);
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
    return running;
  }

  static synchronized ApplicationMock running() {
    if (running == null) {
      throw new ExtensionConfigurationException(
          "@DiscoveryMock could not start its server before the application. It needs JUnit's"
              + " conditions to be active, and the framework's own annotation on the test class");
    }
    return running;
  }

  /**
   * What the application has made by the first test is part of its start, and so outlasts resets.
   */
  ServerLease lend() {
    if (lent.getAndSet(true)) {
      throw new ExtensionConfigurationException(IN_PARALLEL);
    }
    if (!used.getAndSet(true)) {
      server.keepOnReset();
    }
    return new ServerLease(
        new ServerSetUp(server, crdFiles),
        () -> {
          try {
            server.reset();
          } finally {
            lent.set(false);
          }
        });
  }

  /** Call it once the application has stopped, which may take requests. */
  void stop() {
    synchronized (ApplicationMock.class) {
      properties.restore();
      running = null;
    }
    server.close();
  }
}
