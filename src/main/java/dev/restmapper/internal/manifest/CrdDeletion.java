package dev.restmapper.internal.manifest;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.restmapper.internal.text.Text;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Waits for a CRD that is being deleted to go, so that it can be written anew. */
public final class CrdDeletion {
  /** While a CRD's objects go, the server looks every 5 s for whether the last has gone. */
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private static final Duration POLL = Duration.ofMillis(500);

  private CrdDeletion() {}

  /** Returns once a read gives null, or a CRD that is not being deleted. */
  public static void await(Supplier<@Nullable HasMetadata> crd) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    HasMetadata stored;
    do {
      pause();
      stored = read(crd);
      if (stored == null || !stored.isMarkedForDeletion()) {
        return;
      }
    } while (System.nanoTime() - deadline < 0);
    throw new KubernetesClientException(
        ("The CRD is being deleted, and has not gone within %s s. It waits for its objects to go, so"
                + " look at their finalizers, and at its own: %s")
            .formatted(TIMEOUT.toSeconds(), Text.oneLine(stored.getFinalizers())));
  }

  private static @Nullable HasMetadata read(Supplier<@Nullable HasMetadata> crd) {
    try {
      return crd.get();
    } catch (KubernetesClientException e) {
      throw new KubernetesClientException(
          "The CRD is being deleted, and cannot be read to see when it has gone. " + e.getMessage(),
          e);
    }
  }

  private static void pause() {
    try {
      NANOSECONDS.sleep(POLL.toNanos());
    } catch (InterruptedException e) {
      throw KubernetesClientException.launderThrowable(
          "Interrupted while the CRD was being deleted.", e);
    }
  }
}
