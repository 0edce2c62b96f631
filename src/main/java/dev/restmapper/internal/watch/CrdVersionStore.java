package dev.restmapper.internal.watch;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer store that keeps only each CRD's name and resource version, and reports each real
 * change, with whether it is a deletion. Even a CRD's metadata can hold its whole schema, in an
 * annotation.
 */
final class CrdVersionStore implements ItemStore<GenericKubernetesResource> {
  private final Map<String, String> versions = new ConcurrentHashMap<>();
  private final BiConsumer<String, Boolean> changed;

  CrdVersionStore(BiConsumer<String, Boolean> changed) {
    this.changed = changed;
  }

  @Override
  public String getKey(GenericKubernetesResource crd) {
    return crd.getMetadata().getName();
  }

  @Override
  public @Nullable GenericKubernetesResource put(String name, GenericKubernetesResource crd) {
    // Not the generation: becoming Established does not change that.
    String version = nullToEmpty(crd.getMetadata().getResourceVersion());
    String old = versions.put(name, version);
    if (!version.equals(old)) {
      changed.accept(name, false);
    }
    return old == null ? null : stub(name, old);
  }

  @Override
  public @Nullable GenericKubernetesResource remove(String name) {
    String old = versions.remove(name);
    changed.accept(name, true);
    return old == null ? null : stub(name, old);
  }

  @Override
  public @Nullable GenericKubernetesResource get(String name) {
    String version = versions.get(name);
    return version == null ? null : stub(name, version);
  }

  @Override
  public Stream<String> keySet() {
    return versions.keySet().stream();
  }

  @Override
  public Stream<GenericKubernetesResource> values() {
    return versions.entrySet().stream().map(entry -> stub(entry.getKey(), entry.getValue()));
  }

  @Override
  public int size() {
    return versions.size();
  }

  @Override
  public boolean isFullState() {
    return false;
  }

  private static GenericKubernetesResource stub(String name, String version) {
    GenericKubernetesResource crd = new GenericKubernetesResource();
    crd.setMetadata(new ObjectMetaBuilder().withName(name).withResourceVersion(version).build());
    return crd;
  }
}
