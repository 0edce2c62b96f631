package dev.restmapper.cache;

import io.fabric8.kubernetes.api.model.LabelSelector;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads of one kind that return the stored objects themselves, and so parse nothing. Each answer is
 * complete or it throws, as {@linkplain DynamicResourceCache the cache's own reads} do. A list that
 * is returned has no promised order, cannot be changed, and does not follow later changes. A view
 * is thread-safe, and stays valid when its kind goes, returns or is stopped.
 */
public interface KindView {
  /** {@return every object} */
  List<CachedObject> list();

  /**
   * Lists one namespace.
   *
   * @param namespace the namespace
   * @return its objects
   */
  List<CachedObject> list(String namespace);

  /**
   * Lists the objects that match a selector. One with an equality or an {@code In} uses an index.
   *
   * @param namespace the namespace, or null for all
   * @param selector the selector; an empty one matches everything
   * @return the objects
   * @throws IllegalArgumentException if the selector is malformed
   */
  List<CachedObject> select(@Nullable String namespace, LabelSelector selector);

  /**
   * Gets one object.
   *
   * @param namespace its namespace; null for a cluster-scoped kind
   * @param name its name
   * @return the object, or empty if it does not exist
   */
  Optional<CachedObject> get(@Nullable String namespace, String name);

  /**
   * Lists the objects that have a key in an index, in all namespaces.
   *
   * @param index the name given to {@link KindOptions#index}
   * @param key the key
   * @return the objects
   * @throws IllegalArgumentException if the kind has no such index
   */
  List<CachedObject> byIndex(String index, String key);

  /**
   * Returns the same reads on whatever the store has, for a display that must not hang. They never
   * wait, and throw only for a malformed selector or an unknown index. Their answers may be old or
   * incomplete, so do not act on an absence: {@link DynamicResourceCache#status} says how good they
   * are.
   *
   * @return the view that never waits
   */
  KindView lastKnown();
}
