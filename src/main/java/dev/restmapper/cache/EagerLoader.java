package dev.restmapper.cache;

import static com.google.common.base.Strings.isNullOrEmpty;

import dev.restmapper.internal.concurrent.Backoff;
import dev.restmapper.internal.watch.Probes;
import dev.restmapper.mapping.DiscoverySnapshot;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Eager mode: counts each custom kind once as it appears, and has the small ones watched. */
final class EagerLoader {
  /** Discovery does not say which groups are built in, and CRDs may be under k8s.io too. */
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "[^.]*|(admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery"
              + "|events|(flowcontrol|internal)\\.apiserver|networking|node|rbac\\.authorization|resource|scheduling|storage|storagemigration)\\.k8s\\.io");

  private final Setting setting;
  private final int mostObjects;
  private final Consumer<GroupKind> watch;
  private final Map<GroupKind, RestMapping> counted = new ConcurrentHashMap<>();

  EagerLoader(Setting setting, int mostObjects, Consumer<GroupKind> watch) {
    this.setting = setting;
    this.mostObjects = mostObjects;
    this.watch = watch;
  }

  void follow(DiscoverySnapshot snapshot) {
    Map<GroupKind, RestMapping> custom = new HashMap<>();
    for (RestMapping mapping : snapshot.mappings()) {
      if (!BUILT_IN.matcher(mapping.gvk().group()).matches() && Setting.isWatchable(mapping)) {
        custom.putIfAbsent(mapping.gvk().groupKind(), mapping);
      }
    }
    counted.keySet().retainAll(custom.keySet());
    custom.forEach(
        (kind, mapping) -> {
          if (counted.put(kind, mapping) == null) {
            count(kind, setting.newBackoff());
          }
        });
  }

  private void count(GroupKind kind, Backoff backoff) {
    setting
        .probes()
        .execute(
            () -> {
              RestMapping mapping = counted.get(kind);
              try {
                if (mapping != null && isSmall(mapping)) {
                  watch.accept(kind);
                }
              } catch (RuntimeException noAnswer) {
                setting.scheduler().schedule(backoff.nextNanos(), () -> count(kind, backoff));
              }
            });
  }

  /** A kind that may be read nowhere is left for demand, as a large one is. */
  private boolean isSmall(RestMapping mapping) {
    OptionalLong total =
        mapping.isNamespaced() && setting.confined() ? OptionalLong.empty() : size(mapping, null);
    if (total.isEmpty() && mapping.isNamespaced()) {
      total =
          setting.namespaces().stream()
              .flatMapToLong(namespace -> size(mapping, namespace).stream())
              .reduce(Long::sum);
    }
    return total.isPresent() && total.getAsLong() <= mostObjects;
  }

  /** Counts as far as the limit and one more; empty if refused. */
  private OptionalLong size(RestMapping mapping, @Nullable String namespace) {
    try {
      GenericKubernetesResourceList page =
          Probes.list(setting.resource(mapping, namespace), mostObjects + 1L);
      return OptionalLong.of(
          isNullOrEmpty(page.getMetadata().getContinue())
              ? page.getItems().size()
              : mostObjects + 1L);
    } catch (RuntimeException e) {
      if (Probes.statusOf(e) != 403) {
        throw e;
      }
      return OptionalLong.empty();
    }
  }
}
