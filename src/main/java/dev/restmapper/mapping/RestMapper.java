package dev.restmapper.mapping;

import java.util.List;
import java.util.Optional;

/**
 * Maps kinds to resources and back. Call it, but do not implement it: methods may be added.
 *
 * <p>Every lookup can throw {@link DiscoveryUnavailableException} when the answer is not known,
 * {@link IllegalArgumentException} for an empty or malformed name, and {@link NullPointerException}
 * for a null. A {@link DiscoverySnapshot} sends no request. The live mapper sends none for a hit,
 * and may reload once for a miss.
 *
 * <p><i>Exact</i> lookups read {@code ""} as the core group, and letter case counts. <i>Partial</i>
 * lookups follow client-go: the name is a plural or singular in any case, an empty group or version
 * matches any, and a group without a version may be a prefix. Results come in discovery order.
 */
public interface RestMapper {
  /**
   * Looks up a kind exactly. If it has two resources, the one with more verbs wins.
   *
   * @param gvk the kind
   * @return its mapping
   * @throws NoKindMatchException if it is not served
   */
  RestMapping mappingFor(GroupVersionKind gvk);

  /**
   * Looks up the two fields that start a manifest, exactly.
   *
   * @param apiVersion {@code v1} or {@code group/version}
   * @param kind the kind
   * @return its mapping
   * @throws NoKindMatchException if it is not served
   */
  RestMapping mappingFor(String apiVersion, String kind);

  /**
   * Looks up a plural exactly.
   *
   * @param gvr the resource
   * @return its mapping
   * @throws NoResourceMatchException if it is not served
   */
  RestMapping mappingFor(GroupVersionResource gvr);

  /**
   * Looks up a kind exactly, in the best version that serves it.
   *
   * @param kind the kind
   * @param versions the acceptable versions, best first; with none, the server's order decides
   * @return the first of {@link #mappingsFor}
   * @throws NoKindMatchException if none of the versions serves it
   */
  RestMapping mappingFor(GroupKind kind, String... versions);

  /**
   * Looks up a kind exactly, in each version that serves it.
   *
   * @param kind the kind
   * @param versions the acceptable versions, best first; with none, all in the server's order
   * @return one mapping for each version, never empty
   * @throws NoKindMatchException if none of the versions serves it
   */
  List<RestMapping> mappingsFor(GroupKind kind, String... versions);

  /**
   * Asks whether a kind is served. An outage throws, so empty does mean absent.
   *
   * @param gvk the kind
   * @return its mapping, or empty
   */
  Optional<RestMapping> find(GroupVersionKind gvk);

  /**
   * Asks whether a kind is served in any version. An outage throws, so empty does mean absent.
   *
   * @param kind the kind
   * @return its mapping in the best version, or empty
   */
  Optional<RestMapping> find(GroupKind kind);

  /**
   * Finds the kind of a partial resource.
   *
   * @param partial a name, with any group and version
   * @return the first of {@link #kindsFor}
   * @throws NoResourceMatchException if nothing matches
   */
  GroupVersionKind kindFor(GroupVersionResource partial);

  /**
   * Finds every kind of a partial resource.
   *
   * @param partial a name, with any group and version
   * @return the kinds, never empty
   * @throws NoResourceMatchException if nothing matches
   */
  List<GroupVersionKind> kindsFor(GroupVersionResource partial);

  /**
   * Completes a partial resource.
   *
   * @param partial a name, with any group and version
   * @return the first of {@link #resourcesFor}
   * @throws NoResourceMatchException if nothing matches
   */
  GroupVersionResource resourceFor(GroupVersionResource partial);

  /**
   * Completes a partial resource in every way.
   *
   * @param partial a name, with any group and version
   * @return the resources, never empty
   * @throws NoResourceMatchException if nothing matches
   */
  List<GroupVersionResource> resourcesFor(GroupVersionResource partial);

  /**
   * Finds a resource's singular name.
   *
   * @param resource a plural or singular
   * @return the singular of the first resource with that name
   * @throws NoResourceMatchException if nothing matches
   */
  String singularOf(String resource);

  /**
   * Resolves what a person types after {@code kubectl get}.
   *
   * @param name such as {@code po}, {@code deploy.apps} or {@code Widgets.v1.example.com}
   * @return the mapping that kubectl would use
   * @throws NoMatchException if nothing matches
   */
  RestMapping resolve(String name);

  /**
   * Resolves a name, and shows what else it could mean.
   *
   * @param name as for {@link #resolve}
   * @return the winner, then one mapping for each other resource with that name or short name that
   *     fits the group and version given
   * @throws NoMatchException if nothing matches
   */
  List<RestMapping> resolveAll(String name);

  /**
   * Lists a category.
   *
   * @param name such as {@code all}
   * @return one mapping for each resource in it; empty if it is unknown
   */
  List<RestMapping> category(String name);

  /**
   * Chains mappers. The first that matches answers the whole call. Only a no-match falls through;
   * an outage does not. A call that lists, such as {@link #category}, therefore shows one mapper's
   * results only: use {@link DiscoverySnapshot#plus} to see those of both.
   *
   * @param mappers one or more, in the order to ask them
   * @return the chain
   * @throws IllegalArgumentException if there are none
   */
  static RestMapper firstHit(RestMapper... mappers) {
    return new FirstHitMapper(List.of(mappers));
  }
}
