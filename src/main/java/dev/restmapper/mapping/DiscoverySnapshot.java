package dev.restmapper.mapping;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Discovery at one moment: immutable, indexed and safe to share. No call sends a request. */
public final class DiscoverySnapshot implements RestMapper {
  private final MappingIndex index;
  private final Outages outages;
  private final Misses misses;
  private final PartialLookup partials;
  private final NameResolver names;

  private DiscoverySnapshot(List<RestMapping> mappings, Collection<String> unavailable) {
    index = new MappingIndex(mappings);
    outages = new Outages(unavailable);
    misses = new Misses(index, outages);
    partials = new PartialLookup(index, outages);
    names = new NameResolver(index, outages, partials, misses);
  }

  /**
   * Indexes mappings.
   *
   * @param inDiscoveryOrder the mappings; earlier ones win where a query fits several
   * @return the snapshot
   * @throws IllegalArgumentException if two different mappings have the same {@code gvr()}
   */
  public static DiscoverySnapshot of(List<RestMapping> inDiscoveryOrder) {
    return of(inDiscoveryOrder, Set.of());
  }

  /**
   * Indexes mappings, with some group versions unavailable. Their mappings still answer; a miss in
   * them throws {@link DiscoveryUnavailableException}.
   *
   * @param inDiscoveryOrder the mappings; earlier ones win where a query fits several
   * @param unavailableGroupVersions names such as {@code metrics.k8s.io/v1beta1}
   * @return the snapshot
   * @throws IllegalArgumentException if two different mappings have the same {@code gvr()}, or a
   *     group version is malformed
   */
  public static DiscoverySnapshot of(
      List<RestMapping> inDiscoveryOrder, Set<String> unavailableGroupVersions) {
    return new DiscoverySnapshot(inDiscoveryOrder, unavailableGroupVersions);
  }

  /**
   * Works out, offline, what a server would list for these CRDs: each served version, in the
   * server's order.
   *
   * @param crds CRDs from files or from a server
   * @return a snapshot with no built-in kinds
   * @throws IllegalArgumentException if a CRD lacks its group, names, scope or versions
   */
  public static DiscoverySnapshot fromCrds(Collection<CustomResourceDefinition> crds) {
    return of(CrdMappings.of(crds));
  }

  /** {@return every mapping, in discovery order} */
  public List<RestMapping> mappings() {
    return index.mappings();
  }

  /**
   * Lists the rows of {@code kubectl api-resources}.
   *
   * @return each resource once, in the best version that serves it, sorted by group and then by
   *     plural
   */
  public List<RestMapping> preferred() {
    return MappingIndex.oneForEachResource(mappings()).stream()
        .sorted(
            Comparator.comparing((RestMapping m) -> m.gvr().group())
                .thenComparing(m -> m.gvr().resource()))
        .toList();
  }

  /**
   * Joins two snapshots, such as a cluster's and that of CRDs which are about to be installed.
   * Where both have a resource, {@code other} wins: its mapping replaces this one's in the same
   * version, and its versions are preferred to those that only this snapshot has.
   *
   * @param other the snapshot to add
   * @return the mappings of both, this one's groups first; a group version that is unavailable in
   *     either is unavailable in the result
   */
  public DiscoverySnapshot plus(DiscoverySnapshot other) {
    return of(
        MappingUnion.of(mappings(), other.mappings()),
        Sets.union(unavailableGroupVersions(), other.unavailableGroupVersions()));
  }

  /** {@return the group versions that could not be read, such as {@code metrics.k8s.io/v1beta1}} */
  public Set<String> unavailableGroupVersions() {
    return outages.groupVersions();
  }

  @Override
  public RestMapping mappingFor(GroupVersionKind gvk) {
    RestMapping found = index.exact(gvk);
    if (found == null) {
      checkAbsent(gvk);
      throw misses.noKind(gvk, gvk.groupKind());
    }
    return found;
  }

  @Override
  public RestMapping mappingFor(String apiVersion, String kind) {
    RestMapping found = index.exact(apiVersion, kind);
    return found != null ? found : mappingFor(GroupVersionKind.of(apiVersion, kind));
  }

  @Override
  public RestMapping mappingFor(GroupVersionResource gvr) {
    RestMapping found = index.exact(gvr);
    if (found == null) {
      Names.checkGroup(gvr.group());
      Names.checkVersion(gvr.version());
      Names.checkNotEmpty(gvr.resource(), "resource");
      outages.check(gvr.group(), gvr.version(), gvr);
      throw misses.noResourceInGroup(gvr, gvr.resource());
    }
    return found;
  }

  @Override
  public RestMapping mappingFor(GroupKind kind, String... versions) {
    return servedVersions(kind, versions).get(0);
  }

  @Override
  public List<RestMapping> mappingsFor(GroupKind kind, String... versions) {
    return List.copyOf(servedVersions(kind, versions));
  }

  private List<RestMapping> servedVersions(GroupKind kind, String[] versions) {
    List<RestMapping> found = index.versionsOf(kind.group(), kind.kind());
    List<String> wanted = versions.length == 0 ? List.of() : named(versions);
    if (!wanted.isEmpty()) {
      ImmutableList.Builder<RestMapping> chosen = ImmutableList.builder();
      for (String version : wanted) {
        chosen.addAll(PartialLookup.inVersion(found, version));
      }
      found = chosen.build();
    }
    if (!found.isEmpty()) {
      return found;
    }
    if (wanted.isEmpty()) {
      checkAbsent(kind);
      throw misses.noKind(kind, kind);
    }
    wanted.forEach(
        version -> checkAbsent(new GroupVersionKind(kind.group(), version, kind.kind())));
    throw misses.noKind(kind + " in " + String.join(", ", wanted), kind);
  }

  private static List<String> named(String[] versions) {
    List<String> named = new ArrayList<>(versions.length);
    for (String version : versions) {
      if (!Names.isAnyVersion(version) && !named.contains(version)) {
        named.add(version);
      }
    }
    return named;
  }

  @Override
  public Optional<RestMapping> find(GroupVersionKind gvk) {
    RestMapping found = index.exact(gvk);
    if (found == null) {
      checkAbsent(gvk);
    }
    return Optional.ofNullable(found);
  }

  @Override
  public Optional<RestMapping> find(GroupKind kind) {
    List<RestMapping> found = index.versionsOf(kind.group(), kind.kind());
    if (found.isEmpty()) {
      checkAbsent(kind);
      return Optional.empty();
    }
    return Optional.of(found.get(0));
  }

  /** Throws unless a miss proves absence. A hit needs no such check: what is indexed is valid. */
  private void checkAbsent(GroupVersionKind gvk) {
    Names.check(gvk);
    outages.check(gvk.group(), gvk.version(), gvk);
  }

  private void checkAbsent(GroupKind kind) {
    Names.checkGroup(kind.group());
    Names.checkNotEmpty(kind.kind(), "kind");
    outages.check(kind.group(), "", kind);
  }

  @Override
  public GroupVersionKind kindFor(GroupVersionResource partial) {
    return matches(partial).get(0).gvk();
  }

  @Override
  public List<GroupVersionKind> kindsFor(GroupVersionResource partial) {
    return matches(partial).stream().map(RestMapping::gvk).distinct().toList();
  }

  @Override
  public GroupVersionResource resourceFor(GroupVersionResource partial) {
    return matches(partial).get(0).gvr();
  }

  @Override
  public List<GroupVersionResource> resourcesFor(GroupVersionResource partial) {
    return matches(partial).stream().map(RestMapping::gvr).toList();
  }

  @Override
  public String singularOf(String resource) {
    return matches(new GroupVersionResource("", "", resource)).get(0).singular();
  }

  private List<RestMapping> matches(GroupVersionResource partial) {
    String name = Names.checkNotEmpty(partial.resource(), "resource");
    List<RestMapping> found = partials.matches(partial.group(), partial.version(), name, partial);
    if (!found.isEmpty()) {
      return found;
    }
    if (partial.group().isEmpty()) {
      throw misses.noResource(partial, name);
    }
    if (Names.isAnyVersion(partial.version())) {
      outages.checkPrefix(partial.group(), partial);
    }
    throw misses.noResourceInGroup(partial, name);
  }

  @Override
  public RestMapping resolve(String name) {
    return names.resolve(name);
  }

  @Override
  public List<RestMapping> resolveAll(String name) {
    return names.resolveAll(name);
  }

  @Override
  public List<RestMapping> category(String name) {
    return index.category(Names.checkNotEmpty(name, "category"));
  }

  /** Snapshots are equal if they have the same mappings, in order, and the same outages. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof DiscoverySnapshot that
        && mappings().equals(that.mappings())
        && unavailableGroupVersions().equals(that.unavailableGroupVersions());
  }

  @Override
  public int hashCode() {
    return Objects.hash(mappings(), unavailableGroupVersions());
  }

  @Override
  public String toString() {
    return "DiscoverySnapshot["
        + mappings().size()
        + " mappings, unavailable="
        + unavailableGroupVersions()
        + "]";
  }
}
