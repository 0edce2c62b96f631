package dev.restmapper;

import dev.restmapper.internal.discovery.Catalog;
import dev.restmapper.internal.discovery.ReadScope;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A lookup of a kind in one version or, if that is null, in any. */
record KindQuery(GroupKind kind, @Nullable GroupVersionKind gvk) {
  static KindQuery of(GroupVersionKind gvk) {
    return new KindQuery(gvk.groupKind(), gvk);
  }

  static KindQuery of(GroupKind kind) {
    return new KindQuery(kind, null);
  }

  /** An empty version stands for any. */
  static KindQuery of(GroupKind kind, String version) {
    return version.isEmpty()
        ? of(kind)
        : of(new GroupVersionKind(kind.group(), version, kind.kind()));
  }

  Optional<RestMapping> find(Catalog catalog) {
    return gvk == null ? catalog.snapshot().find(kind) : catalog.snapshot().find(gvk);
  }

  RestMapping mappingIn(Catalog catalog) {
    return gvk == null ? catalog.snapshot().mappingFor(kind) : catalog.snapshot().mappingFor(gvk);
  }

  ReadScope scope() {
    return gvk == null
        ? ReadScope.group(kind.group())
        : ReadScope.group(kind.group(), gvk.version());
  }
}
