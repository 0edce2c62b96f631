package dev.restmapper.josdk;

import dev.restmapper.cache.CacheState;
import dev.restmapper.cache.CacheStatus;
import io.javaoperatorsdk.operator.health.InformerHealthIndicator;
import io.javaoperatorsdk.operator.health.Status;

/** A running source in one namespace at one moment, as the SDK asks of an informer. */
record WatchHealth(String namespace, Status health, CacheStatus cache)
    implements InformerHealthIndicator {
  @Override
  public boolean hasSynced() {
    return cache.lastSynced().isPresent();
  }

  @Override
  @SuppressWarnings("removal") // The SDK's interface still requires it.
  public boolean isWatching() {
    return cache.state() == CacheState.SYNCED || cache.namespaces().contains(namespace);
  }

  @Override
  public boolean isRunning() {
    return true;
  }

  @Override
  public Status getStatus() {
    return health;
  }

  @Override
  public String getTargetNamespace() {
    return namespace;
  }
}
