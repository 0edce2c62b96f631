package dev.restmapper.cache;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * How one kind is cached. An option that is set twice keeps its later value.
 *
 * <p>With a selector, the cache has only the objects that match, and "all" means all of those. An
 * object that stops matching is reported as deleted. The server checks a selector: if it rejects
 * one, reads throw {@link CacheUnavailableException} at once, with its reason.
 */
public final class KindOptions {
  private static final Pattern VERSION = Pattern.compile("[a-z]([-a-z0-9]*[a-z0-9])?");

  private String version = "";
  private boolean pinned;
  private String labelSelector = "";
  private String fieldSelector = "";
  private boolean metadataOnly;
  private final Map<String, Function<GenericKubernetesResource, List<String>>> indexes =
      new LinkedHashMap<>();

  KindOptions() {}

  /**
   * Keeps the kind in one version, whichever the server prefers. While the kind exists but this
   * version is not served, its state is {@link CacheState#UNSUPPORTED} and no delete is reported.
   *
   * @param version the version alone, such as {@code v1beta1}
   * @return these options
   * @throws IllegalArgumentException if it is malformed
   */
  public KindOptions version(String version) {
    preferVersion(version).pinned = true;
    return this;
  }

  /**
   * Keeps the kind in one version while that is served, and otherwise in the one that the server
   * prefers. This replaces {@link #version}.
   *
   * @param version the version alone, such as {@code v1beta1}
   * @return these options
   * @throws IllegalArgumentException if it is malformed
   */
  public KindOptions preferVersion(String version) {
    checkArgument(
        VERSION.matcher(version).matches(),
        "A version is a lower-case name such as v1beta1, with no group");
    this.version = version;
    pinned = false;
    return this;
  }

  /**
   * Has the server send only the objects with these labels.
   *
   * @param selector as for {@code kubectl -l}, such as {@code tier in (web,db),!legacy}; empty for
   *     all objects
   * @return these options
   */
  public KindOptions labelSelector(String selector) {
    labelSelector = selector.strip();
    return this;
  }

  /**
   * Has the server send only the objects with these fields.
   *
   * @param selector as for {@code kubectl --field-selector}, such as {@code spec.nodeName=a}; empty
   *     for all objects
   * @return these options
   */
  public KindOptions fieldSelector(String selector) {
    fieldSelector = selector.strip();
    return this;
  }

  /**
   * Has the server send only each object's metadata. Objects keep their own kind and API version.
   * The last-applied annotation is dropped, because it repeats the content, such as a Secret's
   * data.
   *
   * <p><b>Never write such a copy back</b> with {@code update()}: that erases the object's content.
   *
   * @return these options
   */
  public KindOptions metadataOnly() {
    metadataOnly = true;
    return this;
  }

  /**
   * Adds an index for {@link KindView#byIndex}. If the function throws for an object, reads of that
   * object fail, and it gains no key in this index.
   *
   * @param name the name of the index
   * @param keys gives the keys of an object, as it is stored after any transform; it runs on a
   *     worker, once for each change
   * @return these options
   * @throws IllegalArgumentException if the name is empty
   */
  public KindOptions index(String name, Function<GenericKubernetesResource, List<String>> keys) {
    checkArgument(!name.isEmpty(), "The name of an index is empty");
    indexes.put(name, requireNonNull(keys, "keys"));
    return this;
  }

  KindSpec toSpec() {
    return new KindSpec(
        version, pinned, labelSelector, fieldSelector, metadataOnly, ImmutableMap.copyOf(indexes));
  }
}
