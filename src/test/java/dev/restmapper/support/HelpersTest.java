package dev.restmapper.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

/** The helpers that other tests rely on to fail. */
class HelpersTest {
  @Test
  void holdsFailsIfItsConditionIsFalseEvenOnce() {
    AtomicInteger checks = new AtomicInteger();
    assertThatThrownBy(
            () ->
                Waits.holds(
                    Duration.ofSeconds(1),
                    () -> assertThat(checks.incrementAndGet()).isNotEqualTo(1)))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void logsKeepsVertxWarningsButThoseOfAClosedConnection() {
    try (Logs logs = new Logs()) {
      LoggerFactory.getLogger("io.vertx.core.impl.BlockedThreadChecker").warn("Thread is blocked");
      LoggerFactory.getLogger("io.vertx.core.Any").error("Late", new ClosedChannelException());
      assertThat(logs.warnings()).containsExactly("Thread is blocked");
    }
  }
}
