package dev.restmapper.cache;

import static java.util.concurrent.TimeUnit.MINUTES;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.restmapper.internal.concurrent.BoundedMap;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.TokenBucket;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Collections;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns once of each object that cannot be read, and of only a few at a time. */
final class UnreadableObjects {
  private static final Logger log = LoggerFactory.getLogger(UnreadableObjects.class);

  private final Scheduler scheduler;

  @GuardedBy("this")
  private final Set<ObjectName> warnedOf = Collections.newSetFromMap(new BoundedMap<>(1024));

  @GuardedBy("this")
  private final TokenBucket warnings = new TokenBucket(10, MINUTES.toNanos(1));

  UnreadableObjects(Scheduler scheduler) {
    this.scheduler = scheduler;
  }

  /** Parses a copy. If that fails, it warns as well as throws. */
  GenericKubernetesResource copy(CachedObject object) {
    try {
      return object.as(GenericKubernetesResource.class);
    } catch (KubernetesClientException e) {
      warn(object, e);
      throw e;
    }
  }

  /** Warns if the user's code has failed for the object. */
  void check(CachedObject object) {
    try {
      object.checkReadable();
    } catch (KubernetesClientException e) {
      warn(object, e);
    }
  }

  private synchronized void warn(CachedObject object, KubernetesClientException why) {
    if (warnedOf.add(ObjectName.of(object)) && warnings.tryTake(scheduler.nanoTime())) {
      log.warn("{}. Only reads of that object fail", why.getMessage());
    }
  }
}
