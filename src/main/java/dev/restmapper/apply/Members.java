package dev.restmapper.apply;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import dev.restmapper.internal.manifest.Manifest;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.mapping.RestMapping;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;

/**
 * Finds a set's members. Each place is listed once, so the list that an apply compares its items
 * with also says what to prune. Thread-safe.
 */
final class Members {
  /**
   * What is known of a place.
   *
   * @param labelled the objects that have the set's label, whether or not they are members
   * @param failure why the place could not be listed; empty if it could
   */
  record Listing(Place place, Map<ObjectRef, Stored> labelled, String failure) {
    static Listing failed(Place place, KubernetesClientException error) {
      return new Listing(place, Map.of(), String.valueOf(error.getMessage()));
    }

    boolean hasFailed() {
      return !failure.isEmpty();
    }
  }

  /** A CRD that comes back with another plural has other objects. */
  private record Key(Place place, String plural) {}

  private static final GroupVersionKind NAMESPACES = Kinds.anyVersionOf(Manifest.NAMESPACE);

  private final Call call;
  private final Kinds kinds;
  private final Once<Key, Listing> listings = new Once<>();

  Members(Call call, Kinds kinds) {
    this.call = call;
    this.kinds = kinds;
  }

  /**
   * Lists places of the record. One whose kind is proven absent, or has another scope, is empty.
   */
  List<Listing> in(List<Place> places) {
    call.inParallel(places, this::in);
    if (places.stream().allMatch(place -> place.namespace().isEmpty())) {
      // Nothing is listed in a namespace, so no 404 would show that a kind has left that scope.
      places.forEach(place -> kinds.confirmIfNamespaced(place.kind()));
    }
    // One place's 404 may have corrected its kind's scope for another. No list is sent twice.
    return call.inParallel(places, this::in);
  }

  private Listing in(Place place) {
    try {
      return kinds.read(
          Kinds.anyVersionOf(place.kind()),
          presence ->
              presence
                  .mappingOrProvenAbsent()
                  .filter(mapping -> mapping.isNamespaced() != place.namespace().isEmpty())
                  .map(mapping -> in(place, mapping))
                  .orElseGet(() -> new Listing(place, Map.of(), "")));
    } catch (KubernetesClientException e) {
      return Listing.failed(place, e);
    }
  }

  /** Lists a place, unless it has been in some version. It throws only if the URL is not served. */
  Listing in(Place place, RestMapping mapping) {
    Key key = new Key(place, mapping.gvr().resource());
    return listings.get(key, () -> list(place, mapping));
  }

  private Listing list(Place place, RestMapping mapping) {
    try {
      List<Stored> found = call.api().list(mapping, place, call.parent().id());
      return new Listing(
          place, found.stream().collect(toImmutableMap(Stored::ref, one -> one, (a, b) -> b)), "");
    } catch (ObjectApi.NotServed e) {
      throw e;
    } catch (KubernetesClientException e) {
      return e.getCode() == 403 && isGone(place.namespace())
          ? new Listing(place, Map.of(), "")
          : Listing.failed(place, e);
    }
  }

  /** A namespace takes its RoleBindings with it, so a list in it would be forbidden for good. */
  private boolean isGone(String namespace) {
    try {
      return !namespace.isEmpty()
          && kinds.read(
              NAMESPACES,
              presence ->
                  call.api().get(presence.orElseThrow(), ObjectRef.ofNamespace(namespace)) == null);
    } catch (KubernetesClientException notKnown) {
      return false;
    }
  }
}
