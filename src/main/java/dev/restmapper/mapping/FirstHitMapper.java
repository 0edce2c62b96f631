package dev.restmapper.mapping;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Asks several mappers in turn. */
final class FirstHitMapper implements RestMapper {
  private final List<RestMapper> mappers;

  FirstHitMapper(List<RestMapper> mappers) {
    checkArgument(!mappers.isEmpty(), "firstHit needs at least one mapper");
    this.mappers = mappers;
  }

  private <T> T first(Function<RestMapper, T> lookup) {
    NoMatchException reported = null;
    for (RestMapper mapper : mappers) {
      try {
        return lookup.apply(mapper);
      } catch (NoMatchException e) {
        // A miss that a later reload may mend is the one that the caller can act on.
        if (reported == null || (reported.retryAfter().isEmpty() && e.retryAfter().isPresent())) {
          reported = e;
        }
      }
    }
    throw requireNonNull(reported);
  }

  private <T> Optional<T> firstPresent(Function<RestMapper, Optional<T>> lookup) {
    for (RestMapper mapper : mappers) {
      Optional<T> found = lookup.apply(mapper);
      if (found.isPresent()) {
        return found;
      }
    }
    return Optional.empty();
  }

  @Override
  public RestMapping mappingFor(GroupVersionKind gvk) {
    return first(m -> m.mappingFor(gvk));
  }

  @Override
  public RestMapping mappingFor(String apiVersion, String kind) {
    return first(m -> m.mappingFor(apiVersion, kind));
  }

  @Override
  public RestMapping mappingFor(GroupVersionResource gvr) {
    return first(m -> m.mappingFor(gvr));
  }

  @Override
  public RestMapping mappingFor(GroupKind kind, String... versions) {
    return first(m -> m.mappingFor(kind, versions));
  }

  @Override
  public List<RestMapping> mappingsFor(GroupKind kind, String... versions) {
    return first(m -> m.mappingsFor(kind, versions));
  }

  @Override
  public Optional<RestMapping> find(GroupVersionKind gvk) {
    return firstPresent(m -> m.find(gvk));
  }

  @Override
  public Optional<RestMapping> find(GroupKind kind) {
    return firstPresent(m -> m.find(kind));
  }

  @Override
  public GroupVersionKind kindFor(GroupVersionResource partial) {
    return first(m -> m.kindFor(partial));
  }

  @Override
  public List<GroupVersionKind> kindsFor(GroupVersionResource partial) {
    return first(m -> m.kindsFor(partial));
  }

  @Override
  public GroupVersionResource resourceFor(GroupVersionResource partial) {
    return first(m -> m.resourceFor(partial));
  }

  @Override
  public List<GroupVersionResource> resourcesFor(GroupVersionResource partial) {
    return first(m -> m.resourcesFor(partial));
  }

  @Override
  public String singularOf(String resource) {
    return first(m -> m.singularOf(resource));
  }

  @Override
  public RestMapping resolve(String name) {
    return first(m -> m.resolve(name));
  }

  @Override
  public List<RestMapping> resolveAll(String name) {
    return first(m -> m.resolveAll(name));
  }

  @Override
  public List<RestMapping> category(String name) {
    return firstPresent(m -> Optional.of(m.category(name)).filter(found -> !found.isEmpty()))
        .orElse(List.of());
  }
}
