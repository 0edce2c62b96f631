package dev.restmapper.support;

import static org.assertj.core.api.Assertions.assertThatCode;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for what another process or thread has to do. The limit only ends a test that is stuck. */
public final class Waits {
  private Waits() {}

  private static ConditionFactory patiently() {
    return Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  public static void until(Callable<Boolean> condition) {
    patiently().until(condition);
  }

  /** Waits until the check neither fails nor throws a client error. */
  public static void untilPasses(ThrowingRunnable check) {
    patiently().ignoreExceptionsInstanceOf(KubernetesClientException.class).untilAsserted(check);
  }

  /** Checks that something stays true, where nothing signals that it could have gone wrong. */
  public static void holds(Duration time, ThrowingRunnable check) {
    long end = System.nanoTime() + time.toNanos();
    do {
      assertThatCode(check::run).doesNotThrowAnyException();
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(20));
    } while (end - System.nanoTime() > 0);
  }

  /** Waits until the CRD watch is up, and the 6.4 s of re-checks that follow its start are over. */
  public static void untilOnlyEventsCauseReads(DynamicRestMapper mapper) {
    patiently()
        .during(Duration.ofSeconds(7))
        .until(() -> mapper.status().watchState() == WatchState.ACTIVE);
  }

  /** Runs a task on several threads that start together, and rethrows any failure. */
  public static void together(int threads, ThrowingRunnable task) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      CyclicBarrier start = new CyclicBarrier(threads);
      Callable<Void> one =
          () -> {
            start.await();
            try {
              task.run();
            } catch (Throwable e) {
              throw new AssertionError(e);
            }
            return null;
          };
      for (Future<Void> result : pool.invokeAll(Collections.nCopies(threads, one))) {
        result.get();
      }
    } finally {
      pool.shutdownNow();
    }
  }

  /** The live threads whose names start with this. */
  public static Set<Thread> threads(String prefix) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(t -> t.getName().startsWith(prefix))
        .collect(Collectors.toSet());
  }
}
