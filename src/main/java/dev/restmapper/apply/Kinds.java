package dev.restmapper.apply;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.internal.kinds.MapperInternals;
import dev.restmapper.internal.kinds.Presence;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.NoKindMatchException;
import dev.restmapper.mapping.RestMapping;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What one call knows of kinds. It asks the mapper once for each, so a miss costs one read.
 * Thread-safe.
 */
final class Kinds {
  private final DynamicRestMapper mapper;
  private final MapperInternals internals;
  private final Once<GroupVersionKind, Presence> known = new Once<>();
  private final Once<GroupVersionKind, Presence> refreshed = new Once<>();

  Kinds(DynamicRestMapper mapper) {
    this.mapper = mapper;
    internals = MapperInternals.of(mapper);
  }

  /** Another that asks the mapper again. */
  Kinds fresh() {
    return new Kinds(mapper);
  }

  static GroupVersionKind anyVersionOf(GroupKind kind) {
    return new GroupVersionKind(kind.group(), "", kind.kind());
  }

  /**
   * Runs requests for a kind. If the server does not serve their URL, its CRD may have gone or come
   * back in another shape, so they run once more after a read of discovery.
   *
   * @param kind with an empty version for any
   */
  <T> T read(GroupVersionKind kind, Function<Presence, T> requests) {
    try {
      return requests.apply(
          refreshed.ifKnown(kind).orElseGet(() -> known.get(kind, () -> prove(kind))));
    } catch (ObjectApi.NotServed outdated) {
      return requests.apply(refreshed.get(kind, () -> proveAfterRefresh(kind)));
    }
  }

  /** The same, in another version if this one is not served. */
  <T> T readPreferring(GroupVersionKind kind, Function<Presence, T> requests) {
    return read(
        kind,
        presence ->
            presence instanceof Presence.Absent
                ? read(anyVersionOf(kind.groupKind()), requests)
                : requests.apply(presence));
  }

  /** Reads discovery again if the mapper takes a kind for namespaced. */
  void confirmIfNamespaced(GroupKind kind) {
    GroupVersionKind any = anyVersionOf(kind);
    if (read(any, p -> p instanceof Presence.Served served && served.mapping().isNamespaced())) {
      var unused = refreshed.get(any, () -> proveAfterRefresh(any));
    }
  }

  private Presence prove(GroupVersionKind kind) {
    Optional<String> refusal =
        kind.version().isEmpty() ? Optional.empty() : internals.awaitWritten(kind);
    return refusal.isPresent()
        ? new Presence.Absent(new NoKindMatchException(refusal.get(), null))
        : internals.prove(kind);
  }

  private Presence proveAfterRefresh(GroupVersionKind kind) {
    try {
      mapper.refresh();
      return prove(kind);
    } catch (DiscoveryUnavailableException e) {
      return new Presence.Unknown(e, true);
    }
  }

  /**
   * Makes lookups wait until discovery shows a CRD, unless that is as it was and is shown already.
   */
  void crdApplied(Stored crd, List<RestMapping> declared, boolean changed) {
    if (changed || !declared.stream().allMatch(this::isShown)) {
      internals.crdWritten(groupOf(crd), pluralOf(crd), declared);
    }
  }

  private boolean isShown(RestMapping declared) {
    GroupVersionKind kind = declared.gvk();
    return internals.current(kind.groupKind(), kind.version(), false)
            instanceof Presence.Served served
        && served.mapping().gvr().equals(declared.gvr())
        && served.mapping().isNamespaced() == declared.isNamespaced();
  }

  void crdDeleted(Stored crd) {
    mapper.invalidateDeleted(groupOf(crd), pluralOf(crd));
  }

  static GroupKind definedBy(Stored crd) {
    return new GroupKind(groupOf(crd), crd.json().text("spec", "names", "kind"));
  }

  private static String groupOf(Stored crd) {
    return crd.json().text("spec", "group");
  }

  private static String pluralOf(Stored crd) {
    return crd.json().text("spec", "names", "plural");
  }
}
