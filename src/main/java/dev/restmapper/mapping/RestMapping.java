package dev.restmapper.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the server says of one resource in one version: its kind, names, scope and verbs. Jackson
 * writes all of that as JSON, under the names of the accessors, and reads it back.
 */
@JsonPropertyOrder({
  "gvk",
  "gvr",
  "namespaced",
  "singular",
  "shortNames",
  "categories",
  "verbs",
  "subresources"
})
public final class RestMapping {
  private final GroupVersionKind gvk;
  private final GroupVersionResource gvr;
  private final boolean namespaced;
  private final String singular;
  private final ImmutableList<String> shortNames;
  private final ImmutableList<String> categories;
  private final ImmutableSet<String> verbs;
  private final ImmutableSet<String> subresources;

  private RestMapping(Builder builder) {
    gvk = builder.gvk;
    gvr = new GroupVersionResource(gvk.group(), gvk.version(), builder.plural);
    namespaced = builder.namespaced;
    singular = builder.singular.isEmpty() ? Names.lower(gvk.kind()) : builder.singular;
    shortNames = builder.shortNames;
    categories = builder.categories;
    verbs = builder.verbs;
    subresources = builder.subresources;
  }

  /**
   * Starts a mapping, for a snapshot made by hand.
   *
   * @param gvk the kind
   * @param plural the resource's name in URLs
   * @param namespaced whether its objects live in namespaces
   * @return a builder with no short names, categories, verbs or subresources
   * @throws IllegalArgumentException if a name is empty or cannot stand in a URL
   */
  public static Builder builder(GroupVersionKind gvk, String plural, boolean namespaced) {
    Names.check(gvk);
    if (!Names.isResource(Names.checkNotEmpty(plural, "plural"))) {
      throw new IllegalArgumentException("Malformed plural " + Names.quote(plural));
    }
    return new Builder(gvk, plural, namespaced);
  }

  @JsonCreator
  static RestMapping fromJson(
      @JsonProperty(value = "gvk", required = true) GroupVersionKind gvk,
      @JsonProperty(value = "gvr", required = true) GroupVersionResource gvr,
      @JsonProperty(value = "namespaced", required = true) boolean namespaced,
      @JsonProperty("singular") @Nullable String singular,
      @JsonProperty("shortNames") @Nullable List<String> shortNames,
      @JsonProperty("categories") @Nullable List<String> categories,
      @JsonProperty("verbs") @Nullable List<String> verbs,
      @JsonProperty("subresources") @Nullable List<String> subresources) {
    return builder(gvk, gvr.resource(), namespaced)
        .singular(requireNonNullElse(singular, ""))
        .shortNames(requireNonNullElse(shortNames, List.of()))
        .categories(requireNonNullElse(categories, List.of()))
        .verbs(requireNonNullElse(verbs, List.of()))
        .subresources(requireNonNullElse(subresources, List.of()))
        .build();
  }

  /** {@return the group, version and kind} */
  @JsonProperty("gvk")
  public GroupVersionKind gvk() {
    return gvk;
  }

  /** {@return the group, version and plural, which identify this mapping in a snapshot} */
  @JsonProperty("gvr")
  public GroupVersionResource gvr() {
    return gvr;
  }

  /** {@return whether objects live in namespaces} */
  @JsonProperty("namespaced")
  public boolean isNamespaced() {
    return namespaced;
  }

  /** {@return the singular name; the lower-cased kind if the server gives none} */
  @JsonProperty("singular")
  public String singular() {
    return singular;
  }

  /** {@return the short names, such as {@code deploy}} */
  @JsonProperty("shortNames")
  public List<String> shortNames() {
    return shortNames;
  }

  /** {@return the categories, such as {@code all}} */
  @JsonProperty("categories")
  public List<String> categories() {
    return categories;
  }

  /** {@return the verbs that the resource supports, whatever the caller's rights} */
  @JsonProperty("verbs")
  public Set<String> verbs() {
    return verbs;
  }

  /** {@return the names of the subresources, such as {@code status}} */
  @JsonProperty("subresources")
  public Set<String> subresources() {
    return subresources;
  }

  /** {@return a context for {@code client.genericKubernetesResources(..)}} */
  public ResourceDefinitionContext toContext() {
    return new ResourceDefinitionContext.Builder()
        .withGroup(gvk.group())
        .withVersion(gvk.version())
        .withKind(gvk.kind())
        .withPlural(gvr.resource())
        .withNamespaced(namespaced)
        .build();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof RestMapping that
            && gvk.equals(that.gvk)
            && gvr.equals(that.gvr)
            && namespaced == that.namespaced
            && singular.equals(that.singular)
            && shortNames.equals(that.shortNames)
            && categories.equals(that.categories)
            && verbs.equals(that.verbs)
            && subresources.equals(that.subresources));
  }

  @Override
  public int hashCode() {
    return 31 * gvr.hashCode() + Boolean.hashCode(namespaced);
  }

  @Override
  public String toString() {
    return gvk + " -> " + gvr.resource() + (namespaced ? " (namespaced)" : " (cluster-scoped)");
  }

  /** Collects the optional parts of a mapping. Each call replaces the earlier value. */
  public static final class Builder {
    private final GroupVersionKind gvk;
    private final String plural;
    private final boolean namespaced;
    private String singular = "";
    private ImmutableList<String> shortNames = ImmutableList.of();
    private ImmutableList<String> categories = ImmutableList.of();
    private ImmutableSet<String> verbs = ImmutableSet.of();
    private ImmutableSet<String> subresources = ImmutableSet.of();

    private Builder(GroupVersionKind gvk, String plural, boolean namespaced) {
      this.gvk = gvk;
      this.plural = plural;
      this.namespaced = namespaced;
    }

    /**
     * Sets the singular name.
     *
     * @param singular the name; {@code ""}, the default, means the lower-cased kind
     * @return this builder
     */
    public Builder singular(String singular) {
      this.singular = requireNonNull(singular, "singular");
      return this;
    }

    /**
     * Sets the short names.
     *
     * @param shortNames the names, in order; one that is repeated counts once
     * @return this builder
     */
    public Builder shortNames(Collection<String> shortNames) {
      this.shortNames = ImmutableSet.copyOf(shortNames).asList();
      return this;
    }

    /**
     * Sets the categories.
     *
     * @param categories the names, in order; one that is repeated counts once
     * @return this builder
     */
    public Builder categories(Collection<String> categories) {
      this.categories = ImmutableSet.copyOf(categories).asList();
      return this;
    }

    /**
     * Sets the verbs.
     *
     * @param verbs names such as {@code list}
     * @return this builder
     */
    public Builder verbs(Collection<String> verbs) {
      this.verbs = ImmutableSet.copyOf(verbs);
      return this;
    }

    /**
     * Sets the subresources.
     *
     * @param subresources names such as {@code status}
     * @return this builder
     */
    public Builder subresources(Collection<String> subresources) {
      this.subresources = ImmutableSet.copyOf(subresources);
      return this;
    }

    /** {@return the immutable mapping} */
    public RestMapping build() {
      return new RestMapping(this);
    }
  }
}
