package dev.restmapper.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.MappingChange;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupVersionResource;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A listener that adds its events up, so that tests need no lookup that could reload. */
public final class Mirror implements Consumer<MappingChange> {
  public final List<RestMapping> removed = new CopyOnWriteArrayList<>();
  private final Map<GroupVersionResource, RestMapping> mappings = new HashMap<>();
  private final Map<String, Long> lastRemovals = new HashMap<>();
  private final ListMultimap<String, String> history = ArrayListMultimap.create();

  public static Mirror of(DynamicRestMapper mapper) {
    Mirror mirror = new Mirror();
    mapper.subscribe(mirror);
    mirror.await("apps", found -> !found.isEmpty());
    return mirror;
  }

  @Override
  public synchronized void accept(MappingChange change) {
    removed.addAll(change.removed());
    change.removed().forEach(m -> lastRemovals.put(m.gvk().group(), System.nanoTime()));
    change.removed().forEach(m -> mappings.remove(m.gvr()));
    Iterables.concat(change.added(), change.changed()).forEach(m -> mappings.put(m.gvr(), m));
    change.removed().forEach(m -> note("-", m.gvr()));
    change.added().forEach(m -> note("+", m.gvr()));
    notifyAll();
  }

  private void note(String sign, GroupVersionResource resource) {
    history.put(resource.group(), sign + resource.version() + "/" + resource.resource());
  }

  /** Each addition and removal in a group, in order, such as {@code +v1/widgets}. */
  public synchronized List<String> historyOf(String group) {
    return List.copyOf(history.get(group));
  }

  /** The {@code nanoTime} at which it last heard of a removal in this group. */
  public synchronized long lastRemovalOf(String group) {
    return lastRemovals.get(group);
  }

  /** Waits until the mappings of the groups that end with this are those of the CRDs. */
  public void awaitExactly(String groupSuffix, CustomResourceDefinition... crds) {
    await(groupSuffix, Set.copyOf(DiscoverySnapshot.fromCrds(List.of(crds)).mappings())::equals);
  }

  public synchronized void await(String groupSuffix, Predicate<Set<RestMapping>> condition) {
    long end = System.nanoTime() + SECONDS.toNanos(60);
    while (!condition.test(in(groupSuffix))) {
      assertThat(end - System.nanoTime()).as("still %s", in(groupSuffix)).isPositive();
      try {
        wait(1000);
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }
  }

  private Set<RestMapping> in(String groupSuffix) {
    return mappings.values().stream()
        .filter(m -> ("." + m.gvk().group()).endsWith("." + groupSuffix))
        .collect(Collectors.toSet());
  }
}
