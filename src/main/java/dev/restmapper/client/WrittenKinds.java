package dev.restmapper.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Ticker;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;

/** The kinds whose CRDs this client has just written, and which discovery may not show yet. */
final class WrittenKinds {
  private static final long PATIENCE_NANOS = SECONDS.toNanos(10);
  private static final long FIRST_PAUSE_NANOS = MILLISECONDS.toNanos(20);
  private static final long LOOK_NANOS = MILLISECONDS.toNanos(250);

  private record Expected(RestMapping mapping, long deadline) {}

  private final KubernetesClient client;
  private final DynamicRestMapper mapper;
  private final Ticker ticker;
  private final Map<GroupVersionKind, Expected> kinds = new ConcurrentHashMap<>();

  /** An APIService names no kinds, so any kind in its group version may be on its way. */
  private final Map<String, Long> deadlinesByApiVersion = new ConcurrentHashMap<>();

  WrittenKinds(KubernetesClient client, DynamicRestMapper mapper, Ticker ticker) {
    this.client = client;
    this.mapper = mapper;
    this.ticker = ticker;
  }

  /** Notes that the server has accepted a write of a CRD, which now serves these mappings. */
  void crdWritten(String plural, String group, List<RestMapping> served) {
    forget(plural, group);
    long deadline = ticker.read() + PATIENCE_NANOS;
    served.forEach(mapping -> kinds.put(mapping.gvk(), new Expected(mapping, deadline)));
    mapper.invalidate(group);
  }

  void crdDeleted(String plural, String group) {
    forget(plural, group);
    mapper.invalidateDeleted(group, plural);
  }

  private void forget(String plural, String group) {
    long now = ticker.read();
    kinds
        .values()
        .removeIf(
            old ->
                now - old.deadline() >= 0
                    || (old.mapping().gvr().resource().equals(plural)
                        && old.mapping().gvr().group().equals(group)));
  }

  void apiServiceWritten(String version, String group, boolean exists) {
    long now = ticker.read();
    deadlinesByApiVersion.values().removeIf(deadline -> now - deadline >= 0);
    deadlinesByApiVersion.compute(
        group + "/" + version, (key, old) -> exists ? now + PATIENCE_NANOS : null);
    mapper.invalidate(group);
  }

  boolean isEmpty() {
    return kinds.isEmpty() && deadlinesByApiVersion.isEmpty();
  }

  /**
   * If the kind was just written, waits until the mapper has it as written, or the time is up.
   *
   * @throws NoKindMatchException if the server has refused the names of its CRD
   */
  void await(GroupVersionKind gvk) {
    if (isEmpty()) {
      return;
    }
    Expected expected = kinds.get(gvk);
    if (expected != null) {
      RestMapping wanted = expected.mapping();
      // A re-created CRD can still be listed with its old plural or scope.
      await(
          gvk,
          expected.deadline(),
          found ->
              found.gvr().equals(wanted.gvr()) && found.isNamespaced() == wanted.isNamespaced(),
          new NameCheck(client, wanted));
      kinds.remove(gvk, expected);
    }
    Long deadline = deadlinesByApiVersion.get(gvk.apiVersion());
    if (deadline != null) {
      await(gvk, deadline, found -> true, () -> {});
      deadlinesByApiVersion.remove(gvk.apiVersion(), deadline);
    }
  }

  private void await(
      GroupVersionKind gvk, long deadline, Predicate<RestMapping> isCurrent, Runnable whenSlow) {
    for (long pause = FIRST_PAUSE_NANOS; deadline - ticker.read() > 0; pause *= 2) {
      CompletableFuture<RestMapping> served =
          mapper.awaitKind(gvk, Duration.ofNanos(Math.max(0, deadline - ticker.read())));
      try {
        if (isCurrent.test(get(served, gvk, deadline, whenSlow))) {
          return;
        }
        NANOSECONDS.sleep(Math.min(pause, deadline - ticker.read()));
        mapper.invalidate(gvk.group());
      } catch (ExecutionException | TimeoutException timeIsUp) {
        return;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new DiscoveryUnavailableException("Interrupted while waiting for " + gvk, e);
      } finally {
        served.cancel(false);
      }
    }
  }

  /**
   * Gets a wait's result. It comes through the user's executor, whose only thread may be this one,
   * so the snapshot is looked at now and then too.
   */
  private RestMapping get(
      CompletableFuture<RestMapping> served, GroupVersionKind gvk, long deadline, Runnable whenSlow)
      throws InterruptedException, ExecutionException, TimeoutException {
    while (true) {
      try {
        return served.get(LOOK_NANOS, NANOSECONDS);
      } catch (TimeoutException notYet) {
        Optional<RestMapping> listed =
            mapper.current().stream()
                .flatMap(snapshot -> snapshot.mappings().stream())
                .filter(mapping -> mapping.gvk().equals(gvk))
                .findFirst();
        if (listed.isPresent() || deadline - ticker.read() <= 0) {
          return listed.orElseThrow(() -> notYet);
        }
        whenSlow.run();
      }
    }
  }
}
