package dev.restmapper.internal.watch;

import static com.google.common.base.Strings.nullToEmpty;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer store that keeps only each CRD's name and resource version, and reports the group of
 * each real change. Even a CRD's metadata can hold its whole schema, in an annotation.
 */
final class CrdVersionStore implements ItemStore<GenericKubernetesResource> {
  private final Map<String, String> versions = new ConcurrentHashMap<>();
  private final Consumer<String> changedGroup;

  CrdVersionStore(Consumer<String> changedGroup) {
    this.changedGroup = changedGroup;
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
      changed(name);
    }
    return old == null ? null : stub(name, old);
  }

  @Override
  public @Nullable GenericKubernetesResource remove(String name) {
    String old = versions.remove(name);
    changed(name);
    return old == null ? null : stub(name, old);
  }

  /** A CRD's name is {@code plural.group}. */
  private void changed(String name) {
    changedGroup.accept(name.substring(name.indexOf('.') + 1));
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
